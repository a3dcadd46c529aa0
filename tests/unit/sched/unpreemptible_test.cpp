// Jobs that are not rerunnable, where preemption is by requeueing.
#include "support/site.hpp"

namespace lanai::test {
namespace {

const std::string tiers =
    "QOSWEIGHT 1\nSYSCFG[x] QLIST=hi:lo\nQOSCFG[hi] QFLAGS=PREEMPTOR PRIORITY=1000\nUSERCFG[DEFAULT] MAXPROC=2\n"
    "QOSCFG[lo] QFLAGS=PREEMPTEE OMAXPROC=4\nQOSCFG[hi] OMAXPROC=4\n";

TEST(NotRerunnable, LosesTheAdvantagesOfAPreemptibleQos) {
  auto site = Site{tiers}.nodes(2);
  const auto not_rerunnable = site.submit("nodes=1:ppn=4", 1h, "x=QOS:lo Rerunable=False euser=bob Job_Owner=bob@head");
  const auto rerunnable = site.submit("nodes=1:ppn=4", 1h, "x=QOS:lo");
  EXPECT_THAT(site.pass(), ElementsAre(rerunnable));
  EXPECT_EQ(site.report(not_rerunnable).qos, "DEFAULT");
  EXPECT_THAT(site.why(not_rerunnable), HasSubstr("not rerunnable"));
}

TEST(NotRerunnable, KeepsAPreemptibleQosIfTheSiteCancelsSuchJobs) {
  auto site = Site{tiers + "NORERUNPREEMPTPOLICY CANCEL"}.nodes(1);
  const auto victim = site.submit("nodes=1:ppn=4", 1h, "x=QOS:lo Rerunable=False euser=bob Job_Owner=bob@head");
  EXPECT_THAT(site.pass(), ElementsAre(victim));
  const auto preemptor = site.submit("nodes=1:ppn=4", 1h, "x=QOS:hi egroup=other queue=other");
  EXPECT_THAT(site.pass(), ElementsAre("cancelled " + victim)) << site.why(preemptor);
}

TEST(NotRerunnable, IsBlockedInAClassForPreemptees) {
  auto site = Site{"CLASSCFG[batch] JOBFLAGS=PREEMPTEE\nCLASSCFG[urgent] JOBFLAGS=PREEMPTOR"}.nodes(1);
  const auto job = site.submit("nodes=1", 1h, "Rerunable=False");
  EXPECT_THAT(site.pass(), IsEmpty());
  EXPECT_THAT(site.why(job), HasSubstr("NORERUNPREEMPTPOLICY"));
}

TEST(NotRerunnable, RunsWhereEveryJobIsAPreempteeAndThePreemptorIsToldOfIt) {
  auto site =
      Site{"QOSWEIGHT 1\nSYSCFG[x] QLIST=hi\nQOSCFG[hi] QFLAGS=PREEMPTOR PRIORITY=9\nQOSCFG[DEFAULT] QFLAGS=PREEMPTEE"}
          .nodes(1);
  const auto job = site.submit("nodes=1:ppn=4", 1h, "Rerunable=False");
  EXPECT_THAT(site.pass(), ElementsAre(job));
  const auto preemptor = site.submit("nodes=1", 1h, "x=QOS:hi");
  site.pass();
  EXPECT_THAT(site.why(preemptor), HasSubstr("It cannot preempt job " + job));
}

}  // namespace
}  // namespace lanai::test

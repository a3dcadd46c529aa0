// Limits on running jobs, waiting jobs and single jobs, and how a QOS overrides them.
#include <fmt/core.h>

#include "support/site.hpp"

namespace lanai::test {
namespace {

// How many of five identical jobs start, on a cluster that is large enough for all.
std::size_t starts_under(const std::string& config, std::string_view attributes = "") {
  auto site = Site{"NODECFG[GLOBAL] GRES=matlab:99\nUSERCFG[alice] QLIST=hi\n" + config}.nodes(
      10, "np=4 gpus=2 status=physmem=4gb");
  for (int count = 0; count < 5; ++count) {
    site.submit("nodes=2:ppn=2:gpus=1,mem=6gb,gres=matlab:3", 100s, fmt::format("Account_Name=physics {}", attributes));
  }
  return site.pass().size();
}

TEST(Throttles, EachQuantityLimitsEachCredentialsRunningAndWaitingJobs) {
  for (const auto* who : {"USERCFG[alice]", "GROUPCFG[staff]", "ACCOUNTCFG[DEFAULT]", "CLASSCFG[batch]",
                          "QOSCFG[DEFAULT]", "SYSCFG[x]"}) {
    for (const auto* limit : {"JOB=2", "PROC=11", "NODE=5", "PE=12", "PS=800", "WC=299", "MEM=12288", "MEM=17gb",
                              "GPU=4", "GRES[matlab]=8"}) {
      EXPECT_EQ(starts_under(fmt::format("{} MAX{}", who, limit)), 2U) << who << limit;
      EXPECT_EQ(starts_under(fmt::format("{} MAXI{}", who, limit)), 2U) << who << limit;
    }
  }
}

TEST(Throttles, EachPerJobLimitApplies) {
  for (const auto* bound : {"MAX.WCLIMIT=99", "MAXPROCPERJOB=3", "MAXNODEPERJOB=1", "MAXMEMPERJOB=5gb",
                            "MAXGPUPERJOB=1", "MAXGRESPERJOB[matlab]=2"}) {
    EXPECT_EQ(starts_under(fmt::format("ACCOUNTCFG[physics] {}", bound)), 0U) << bound;
    EXPECT_EQ(starts_under(fmt::format("ACCOUNTCFG[other] {}", bound)), 5U) << bound;
  }
}

TEST(Throttles, ASecondDimensionCountsOnlyTheJobsThatHaveBoth) {
  EXPECT_EQ(starts_under("USERCFG[alice] MAXJOB[CLASS:batch]=2"), 2U);
  EXPECT_EQ(starts_under("USERCFG[alice] MAXJOB[CLASS:long]=2"), 5U);
  EXPECT_EQ(starts_under("GROUPCFG[staff] MAXJOB[QOS]=1 MAXJOB[QOS:hi]=3", "x=QOS:hi"), 3U);
  auto site = Site{"QOSCFG[DEFAULT] MAXPROCPERUSER=2"}.nodes(2);
  site.running("node1/0-1", 1h);
  const auto own = site.submit("nodes=1");
  const auto others = site.submit("nodes=1", 1h, "euser=bob");
  EXPECT_THAT(site.pass(), ElementsAre(others));
  EXPECT_THAT(site.why(own), HasSubstr("in use by user alice in QOS DEFAULT"));
}

TEST(Throttles, OutstandingTimeShrinksAsJobsRun) {
  auto site = Site{"USERCFG[alice] MAXPS=500"}.nodes(2);
  site.running("node1/0-3", 100s);
  const auto job = site.submit("nodes=1", 300s);
  site.advance(49s);
  EXPECT_THAT(site.pass(), IsEmpty());
  site.advance(1s);
  EXPECT_THAT(site.pass(), ElementsAre(job));
}

TEST(Throttles, APackableRequestCountsNoNodesAsInMaui) {
  for (const auto& [policy, starts] : {std::pair{"", 2U}, {"JOBNODEMATCHPOLICY EXACTNODE", 1U}}) {
    auto site = Site{fmt::format("USERCFG[alice] MAXNODE=2\n{}", policy)}.nodes(4);
    site.submit("nodes=2");
    site.submit("nodes=2");
    EXPECT_EQ(site.pass().size(), starts);
  }
}

TEST(Throttles, AQosOverridesOrLiftsThem) {
  const std::string limited = "USERCFG[alice] MAXJOB=1 MAXIJOB=4\n";
  EXPECT_EQ(starts_under(limited + "QOSCFG[hi] OMAXJOB=3", "x=QOS:hi"), 3U);
  EXPECT_EQ(starts_under(limited + "QOSCFG[hi] OMAXJOB=3"), 1U);
  EXPECT_EQ(starts_under(limited + "QOSCFG[hi] QFLAGS=IGNJOBPERUSER", "x=QOS:hi"), 4U);
  EXPECT_EQ(starts_under(limited + "QOSCFG[hi] QFLAGS=IGNUSER", "x=QOS:hi"), 5U);
  EXPECT_EQ(starts_under("SYSTEMMAXJOBWALLTIME 9\nQOSCFG[hi] QFLAGS=IGNSYSMAXTIME", "x=QOS:hi"), 5U);
  EXPECT_EQ(starts_under("SYSTEMMAXPROCPERJOB 3\nQOSCFG[hi] OMAXJPROC=4", "x=QOS:hi"), 5U);
  EXPECT_EQ(starts_under("QOSCFG[hi] OMAXJPE=5", "x=QOS:hi"), 0U);
}

TEST(Throttles, JobsWithAndWithoutAnOverrideCountAgainstEachOther) {
  auto site = Site{"USERCFG[alice] QLIST=hi\nQOSCFG[hi] OMAXJOB=2"}.nodes(2);
  site.running("node1/0", 1h);
  const auto first = site.submit("nodes=1", 1h, "x=QOS:hi");
  site.submit("nodes=1", 1h, "x=QOS:hi");
  EXPECT_THAT(site.pass(), ElementsAre(first));
}

TEST(Throttles, AJobOverASoftQueueLimitGetsOnlyLeftoverResources) {
  auto site = Site{"USERCFG[alice] MAXIJOB=1,3"}.nodes(1, "np=3");
  for (int count = 0; count < 4; ++count) site.submit("nodes=1");
  const auto bobs = site.submit("nodes=1", 1h, "euser=bob");
  EXPECT_THAT(site.pass(), ElementsAre("1", bobs, "2"));
  EXPECT_EQ(site.state("3"), "idle");
  EXPECT_EQ(site.state("4"), "blocked");
}

TEST(Throttles, AJobBlockedByAQueueLimitAccruesNoEligibleTime) {
  auto site = Site{"USERCFG[alice] MAXIJOB=1"}.nodes(1);
  site.running("node1/0-3", 9h);
  const auto first = site.submit("nodes=1");
  const auto second = site.submit("nodes=1");
  site.pass();
  site.advance(1h);
  site.pass();
  EXPECT_EQ(site.priority(first), 60);
  EXPECT_EQ(site.priority(second), 1);
}

TEST(Grants, AJobWithoutAnAccountGetsTheDefault) {
  auto site = Site{"USERCFG[alice] ADEF=physics\nACCOUNTCFG[physics] MAXJOB=1"}.nodes(1);
  const auto first = site.submit("nodes=1");
  site.submit("nodes=1");
  EXPECT_THAT(site.pass(), ElementsAre(first));
  EXPECT_EQ(site.report(first).account, "physics");
}

}  // namespace
}  // namespace lanai::test

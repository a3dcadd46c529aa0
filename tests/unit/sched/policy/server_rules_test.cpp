// Rules set in the TORQUE server: the limits that Lanai applies, and the restrictions that it cannot apply.
#include "explain/wording/pending_reason.hpp"
#include "explain/wording/why.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

TEST(ServerLimits, OnAllJobsEachUserAndEachGroupAreKept) {
  for (const auto& [limit, started] : {std::pair{"max_running=1", "1"},
                                       {"max_user_run=1", "1 3 4"},
                                       {"max_group_run=1", "1 4"},
                                       {"resources_available.nodect=2", "1 2"},
                                       {"resources_available.mem=3gb", "1 2 3"}}) {
    auto site = Site{}.nodes(2, "np=4 status=physmem=8gb").server(limit);
    for (const auto* who : {"euser=ann egroup=a", "euser=ann egroup=a", "euser=bob egroup=a", "euser=cy egroup=c"})
      site.submit("nodes=1,mem=1gb", 1h, who);
    EXPECT_EQ(join(site.pass(), " "), started) << limit;
  }
}

TEST(ServerLimits, OfAQueueCountOnlyItsJobsAndAreNamedInTheExplanation) {
  auto site = Site{}.nodes(2).queue("batch", "max_group_run=1").queue("other", "resources_available.nodect=1");
  const auto first = site.submit("nodes=1");
  const auto second = site.submit("nodes=1");
  const auto third = site.submit("nodes=1", 1h, "queue=other");
  const auto fourth = site.submit("nodes=1", 1h, "queue=other");
  EXPECT_THAT(site.pass(), ElementsAre(first, third));
  EXPECT_THAT(site.why(second), HasSubstr("queue batch has max_group_run = 1"));
  EXPECT_THAT(site.why(fourth), HasSubstr("queue other has resources_available.nodect = 1"));
}

TEST(ServerLimits, AreNotOverriddenByAQos) {
  auto site = Site{"SYSCFG[x] QLIST=free\nQOSCFG[free] QFLAGS=IGNALL"}.nodes(1).server("max_user_run=1");
  site.submit("nodes=1", 1h, "x=QOS:free");
  site.submit("nodes=1", 1h, "x=QOS:free");
  EXPECT_EQ(site.pass().size(), 1U);
}

TEST(SchedulingFalse, StopsStartsSaysSoAndKeepsAFirmReservation) {
  auto site = Site{"RESERVATIONPOLICY HIGHEST"}.nodes(1);
  const auto blocker = site.running("node1/0-3", 1h);
  const auto job = site.submit("nodes=1:ppn=4");
  site.pass();
  site.server("scheduling=False").finish(blocker);
  site.setspri(site.submit("nodes=1:ppn=4"), {1000});
  EXPECT_THAT(site.pass(), IsEmpty());
  EXPECT_THAT(site.why(job), HasSubstr("scheduling = false"));
  EXPECT_THAT(site.server("scheduling=True").pass(), ElementsAre(job));
}

TEST(UnappliedRestriction, BlocksOnlyTheJobsThatItCoversUntilItIsAcceptedByName) {
  auto site = Site{"ACCEPTUNAPPLIED server.tokens"}.nodes(1).queue("batch", "").queue("few", "hostlist=node9");
  const auto covered = site.submit("nodes=1", 1h, "queue=few");
  const auto other = site.submit("nodes=1");
  EXPECT_THAT(site.pass(), ElementsAre(other));
  EXPECT_EQ(site.state(covered), "blocked");
  EXPECT_THAT(site.why(covered),
              AllOf(HasSubstr("queue few has hostlist = node9"), HasSubstr("ACCEPTUNAPPLIED queue.hostlist")));
  EXPECT_THAT(pending_reason(site.view(), 0), HasSubstr("queue.hostlist"));
  site.reconfigure("ACCEPTUNAPPLIED queue.hostlist");
  EXPECT_THAT(site.pass(), ElementsAre(covered));
}

TEST(UnappliedRestriction, InAJobsOwnRequestBlocksThatJob) {
  auto site = Site{}.nodes(1);
  const auto job = site.submit("nodes=1", 1h, "x=GEOMETRY:2");
  EXPECT_THAT(site.pass(), IsEmpty());
  EXPECT_THAT(site.why(job), HasSubstr("ACCEPTUNAPPLIED job.geometry"));
}

TEST(UnappliedRestriction, OnAResourceCoversOnlyTheJobsThatAskForIt) {
  auto site = Site{}.nodes(1).server("resources_available.cput=100:00:00 resources_available.arch=x86_64");
  site.submit("nodes=1,cput=1:00:00");
  const auto other = site.submit("nodes=1");
  EXPECT_THAT(site.pass(), ElementsAre(other));
}

TEST(UnappliedPreference, BlocksNothing) {
  auto site = Site{}.nodes(1).server("node_pack=True");
  const auto job = site.submit("nodes=1");
  EXPECT_THAT(site.pass(), ElementsAre(job));
  ASSERT_EQ(site.view().cluster().manager_info({}).rules.unapplied.size(), 1U);
}

TEST(QueryOtherJobs, WhenFalseNoExplanationNamesAnotherUsersJob) {
  auto site = Site{}.nodes(1).server("query_other_jobs=False");
  site.running("node1/0-3", 1h, "euser=bob Job_Owner=bob@head");
  const auto job = site.submit("nodes=1");
  site.pass();
  EXPECT_THAT(site.why(job), HasSubstr("when another user's job reaches its walltime"));
}

TEST(HostName, CountsAsAPropertyOfTheNode) {
  auto site = Site{}.nodes(2);
  const auto job = site.submit("nodes=1:ppn=2:node1");
  site.pass();
  EXPECT_EQ(site.hosts(job), "node1:2");
}

}  // namespace
}  // namespace lanai::test

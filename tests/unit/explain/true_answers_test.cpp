// Tests that checkjob's explanations name the real cause, and that following their advice lets the job start.
#include "support/site.hpp"

namespace lanai::test {
namespace {

TEST(Why, OfAJobOnADeadNodeSaysSo) {
  auto site = Site{}.nodes(1);
  const auto job = site.running("node1/0", 1h);
  site.node("node1").state = NodeState::down;
  site.pass();
  EXPECT_THAT(site.why(job), AllOf(HasSubstr("node1"), HasSubstr("down")));
}

TEST(Why, OfAJobThatWasDeletedBeforeItRanGivesNoExitStatus) {
  auto site = Site{}.nodes(1);
  const auto job = site.submit("nodes=1", 1h, "job_state=C exit_status=271 depend=afterok:9.head");
  site.pass();
  EXPECT_EQ(site.report(job).maui_state, "Removed");
  EXPECT_THAT(site.why(job), AllOf(HasSubstr("before it ran"), HasSubstr("afterok"), Not(HasSubstr("271"))));
}

TEST(Why, OfAJobThatOnlyMaintenanceKeepsOutDoesNotBlameOtherJobs) {
  auto site = Site{"RESERVATIONDEPTH 0"}.nodes(1);
  site.pass();
  site.setres({.nodes = "node1", .start = to_epoch(epoch + 30min), .end = to_epoch(epoch + 2h)});
  const auto job = site.submit("nodes=1", 1h);
  site.pass();
  EXPECT_THAT(site.why(job), AllOf(HasSubstr("reservation"), Not(HasSubstr("other jobs have made room"))));
}

TEST(Why, OfAJobOverASoftLimitAlsoNamesTheOfflineNodeThatItNeeds) {
  auto site = Site{"USERCFG[alice] MAXJOB=1,5"}.nodes(2);
  site.running("node1/0-3", 1h);
  site.node("node2").state = NodeState::offline;
  const auto job = site.submit("nodes=1");
  site.pass();
  EXPECT_THAT(site.why(job), AllOf(HasSubstr("MAXJOB"), HasSubstr("offline")));
}

TEST(FollowedAdvice, OnTheWalltimeStillWorksByTheTimeThatItNames) {
  auto site = Site{}.nodes(2);
  site.running("node1/0-3", 2h);
  site.submit("nodes=2:ppn=4");
  const auto job = site.submit("nodes=1", 5h);
  site.pass();
  EXPECT_THAT(site.why(job), HasSubstr("at most 1:57:00"));
  site.advance(3min);
  site.job(job).walltime = 1h + 57min;
  EXPECT_THAT(site.pass(), ElementsAre(job));
}

TEST(FollowedAdvice, AJobThatIsAlteredToFitItsClassIsNoLongerHeld) {
  auto site = Site{"CLASSCFG[batch] MAX.WCLIMIT=1:00:00"}.nodes(1);
  const auto job = site.submit("nodes=1", 2h);
  site.pass();
  EXPECT_EQ(site.state(job), "held");
  site.job(job).walltime = 1h;
  EXPECT_THAT(site.pass(), ElementsAre(job));
}

TEST(BusyNode, WithoutAJobStopsCarryingAReservationAfterTenMinutes) {
  auto site = Site{}.nodes(2);
  site.node("node1").state = NodeState::overloaded;
  site.running("node2/0-3", 5h);
  const auto job = site.submit("nodes=1:ppn=4");
  site.pass();
  EXPECT_EQ(site.hosts(job), "node1:4");
  site.advance(11min);
  site.pass();
  EXPECT_EQ(site.hosts(job), "node2:4");
}

}  // namespace
}  // namespace lanai::test

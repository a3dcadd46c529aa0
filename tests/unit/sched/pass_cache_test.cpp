// The Scheduler's cache must never change a result. Site compares every pass with the pass of a new Scheduler.
#include "support/site.hpp"

namespace lanai::test {
namespace {

TEST(PassCache, NoticesARequestForAnUntrackedResource) {
  auto site = Site{}.nodes(1, "np=4 gpus=1");
  site.submit("nodes=1");
  site.pass();
  const auto first = site.submit("nodes=1:gpus=1");
  const auto second = site.submit("nodes=1:gpus=1");
  EXPECT_THAT(site.pass(), ElementsAre(first));
  EXPECT_EQ(site.starts_in(second), 1h);
}

TEST(PassCache, NoticesAWalltimeThatIsAlteredOverrunOrMovedByTheClock) {
  auto site = Site{"RMPOLLINTERVAL 30"}.nodes(1);
  const auto running = site.running("node1/0-3", 1h);
  const auto waiting = site.submit("nodes=1");
  site.pass();
  site.job(running).walltime = 2h;
  site.pass();
  EXPECT_EQ(site.starts_in(waiting), 2h);
  site.advance(-10min);
  site.pass();
  EXPECT_EQ(site.starts_in(waiting), 2h);
  for (const auto step : {10min, 120min, 5min}) {
    site.advance(step);
    site.pass();
  }
  EXPECT_EQ(site.starts_in(waiting), 30s);
}

TEST(PassCache, NoticesChangesToNodesQueuesAndHolds) {
  auto site = Site{}.nodes(1);
  const auto running = site.running("node1/0-3", 1h);
  const auto job = site.submit("nodes=1");
  site.pass();
  site.sethold(job, {.user = true});
  site.remove(running);
  EXPECT_THAT(site.pass(), IsEmpty());
  site.releasehold(job);
  site.node("node1").state = NodeState::offline;
  EXPECT_THAT(site.pass(), IsEmpty());
  site.node("node1").state = NodeState::up;
  site.queue("batch", "resources_default.neednodes=fast");
  EXPECT_THAT(site.pass(), IsEmpty());
  site.node("node1").features = {Name{"fast"}};
  EXPECT_THAT(site.pass(), ElementsAre(job));
}

TEST(PassCache, HandlesMoreJobsLeavingAtOnceThanTheLookahead) {
  auto site = Site{}.nodes(1, "np=200");
  std::vector<std::string> running;
  running.reserve(200);
  for (int count = 0; count < 200; ++count) running.push_back(site.running("node1/0", 1h));
  const auto job = site.submit("procs=150");
  EXPECT_THAT(site.pass(), IsEmpty());
  for (const auto& id : std::span{running}.first(149)) site.remove(id);
  EXPECT_THAT(site.pass(), IsEmpty());
  site.remove(running.back());
  EXPECT_THAT(site.pass(), ElementsAre(job));
}

}  // namespace
}  // namespace lanai::test

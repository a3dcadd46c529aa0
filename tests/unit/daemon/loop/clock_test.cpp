// The wall clock is set while the daemon runs.
#include "support/fake_allocation_manager.hpp"
#include "support/rig.hpp"

namespace lanai::test {
namespace {

constexpr std::chrono::days a_year{365};

double usage_of(const Rig& rig) {
  double sum = 0;
  for (const auto& slice : rig.stored.accounts.usage.at(whole_system)) sum += slice.amount;
  return sum;
}

TEST(Clock, ALeapCancelsNoJobAndIsNeitherUsageNorACharge) {
  Rig rig{"RMPOLLINTERVAL 10\nFSPOLICY DEDICATEDPS\nAMCFG[b] TYPE=FILE", 1};
  FakeAllocationManager gold;
  rig.allocation_manager = [&](const AmCall& call) { return perform(gold, call); };
  rig.submit("nodes=1:ppn=2,walltime=600");
  rig.run(1min);
  rig.wall_offset = a_year;
  rig.run(5min);
  EXPECT_EQ(rig.count<ActOnJob>(), 0);
  EXPECT_THAT(rig.log, HasSubstr("the clock has been set forward by 365:00:00:00"));
  EXPECT_NEAR(usage_of(rig), 2 * 360, 2 * 11);
  rig.answer = [&](const RmCall& call) {
    auto outcome = perform(rig.cluster, call);
    if (auto& read = outcome.poll.cluster) read = read->with_jobs({});
    return outcome;
  };
  rig.run(1min);
  EXPECT_NEAR(1e9 - gold.balances["usual"], 2 * 360, 2 * 11);
  EXPECT_NEAR(rig.stored.job_statistics.at(whole_system).dedicated, 2 * 360, 2 * 11);
}

// The length that is counted for a job that ends after two hours, at the moment when the clock is set.
double length_counted(Seconds jump, Seconds by_node) {
  Rig rig{"RMPOLLINTERVAL 60", 1};
  rig.submit("nodes=1,walltime=10:00:00");
  rig.run(2h);
  rig.wall_offset = jump;
  rig.answer = [&](const RmCall& call) {
    auto outcome = perform(rig.cluster, call);
    auto job = rig.job("1");
    job.state = JobState::finished;
    job.walltime_used = by_node;
    if (auto& read = outcome.poll.cluster) read = read->with_jobs({std::make_shared<const Job>(job)});
    return outcome;
  };
  rig.run(2min);
  return rig.stored.job_statistics.at(whole_system).dedicated / 3600;
}

TEST(Clock, ARunIsAsLongAsTwoOfItsTimesItsNodeAndLanaiSay) {
  EXPECT_NEAR(length_counted(a_year, 2h), 2, 0.05);
  EXPECT_NEAR(length_counted(-90min, 2h), 2, 0.05);
  EXPECT_NEAR(length_counted(5h, 7h), 7, 0.05) << "the daemon's host has slept";
  EXPECT_NEAR(length_counted(0s, 1min), 2, 0.05) << "its node has died";
  EXPECT_NEAR(length_counted(0s, 9h), 2, 0.05) << "its node counts the run before a checkpoint too";
}

TEST(Clock, GoingBackDoesNotMakeAJobSeemToUseTooManyProcessors) {
  Rig rig{"RMPOLLINTERVAL 10\nRESOURCELIMITPOLICY PROC:ALWAYS:CANCEL", 1};
  rig.submit("nodes=1,walltime=10:00:00");
  rig.run(1h);
  rig.wall_offset = -55min;
  Seconds cpu_time = 1h;
  rig.answer = [&](const RmCall& call) {
    auto outcome = perform(rig.cluster, call);
    auto job = rig.job("1");
    job.used.cpu_time = cpu_time;
    if (auto& read = outcome.poll.cluster) read = read->with_jobs({std::make_shared<const Job>(job)});
    return outcome;
  };
  rig.run(1min);
  EXPECT_EQ(rig.count<ActOnJob>(), 0);
  cpu_time = 2h;
  rig.run(1min);
  EXPECT_GT(rig.count<ActOnJob>(), 0);
}

TEST(Clock, UsageIsStillChargedAndOldUsageKeptAfterALeapAndBack) {
  Rig rig{"RMPOLLINTERVAL 10\nFSPOLICY DEDICATEDPS", 1};
  rig.submit("nodes=1:ppn=2,walltime=6000");
  for (const Seconds offset : {Seconds{0}, Seconds{a_year}, Seconds{0}}) {
    rig.wall_offset = offset;
    rig.run(10min);
  }
  EXPECT_NEAR(usage_of(rig), 2 * 1800, 2 * 11);
}

TEST(Clock, AJobIsCountedOnceThoughTheServersClockIsAhead) {
  Rig rig{"RMPOLLINTERVAL 10", 1};
  rig.wall_offset = -2min;
  rig.submit("nodes=1,walltime=20");
  rig.run(10min);
  EXPECT_EQ(rig.stored.job_statistics.at(whole_system).jobs, 1);
}

TEST(Clock, AJobWhoseStartFailedRunsThoughTheClockWentBackWhileTheDaemonWasDown) {
  Rig rig{"AMCFG[b] TYPE=FILE", 1};
  FakeAllocationManager gold;
  rig.allocation_manager = [&](const AmCall& call) { return perform(gold, call); };
  const auto usual = std::exchange(rig.answer, [&](const RmCall& call) {
    return std::holds_alternative<StartJob>(call) ? RmOutcome{.refusal = Refusal{Refusal::Blame::nodes, "no"}}
                                                  : perform(rig.cluster, call);
  });
  const auto job = rig.submit("nodes=1");
  rig.run(1min);
  rig.answer = usual;
  rig.wall_offset = -3h;
  rig.restart();
  rig.run(5s);
  EXPECT_EQ(rig.job(job).state, JobState::running);
}

}  // namespace
}  // namespace lanai::test

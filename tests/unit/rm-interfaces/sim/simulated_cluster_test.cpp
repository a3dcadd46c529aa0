#include "support/rig.hpp"

namespace lanai::test {
namespace {

TEST(SimulatedCluster, RunsJobsForTheirWalltimeAndThenReleasesThoseThatDependOnThem) {
  Rig rig{"RMPOLLINTERVAL 1", 1};
  const auto first = rig.submit("nodes=1,walltime=60");
  const auto after = rig.submit("nodes=1", "job_state=H Hold_Types=s depend=afterok:1");
  const auto on_failure = rig.submit("nodes=1", "job_state=H Hold_Types=s depend=afternotok:1");
  rig.run(59s);
  EXPECT_EQ(rig.job(first).state, JobState::running);
  EXPECT_EQ(rig.job(after).state, JobState::held);
  rig.run(3s);
  EXPECT_EQ(rig.job(first).state, JobState::finished);
  EXPECT_EQ(rig.job(after).state, JobState::running);
  EXPECT_EQ(rig.job(on_failure).state, JobState::held);
}

TEST(SimulatedCluster, JobsArriveAtTheirTime) {
  Rig rig{"RMPOLLINTERVAL 1", 1};
  const auto arriving = rig.submit("nodes=1", "qtime=" + std::to_string(to_epoch(epoch + 30s)));
  const auto timed = rig.submit("nodes=1", "job_state=W Execution_Time=" + std::to_string(to_epoch(epoch + 40s)));
  rig.run(50s);
  EXPECT_EQ(rig.job(arriving).started, epoch + 30s);
  EXPECT_EQ(rig.job(timed).started, epoch + 40s);
}

}  // namespace
}  // namespace lanai::test

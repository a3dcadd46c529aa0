#include "sched/policy/prediction.hpp"

#include "storage/state/sqlite_state_store.hpp"
#include "support/files.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

using testing::Gt;
using testing::Lt;

class Predictions : public testing::Test {
 public:
  void ran(const JobTraits& traits, Seconds run, int times = 1) {
    for (; times > 0; --times) {
      RuntimeHistories changes;
      learn({user, {traits, run}, suggested_run(runtime_histories.of(user).get(), traits), epoch}, runtime_histories,
            changes);
      runtime_histories.apply(changes);
    }
  }
  [[nodiscard]] Seconds expected(const JobTraits& traits) const {
    return expected_run(runtime_histories.of(user).get(), traits);
  }

  Name user{"alice"};
  JobTraits usual{9h, 16, 1};
  RuntimeHistories runtime_histories;
};

TEST_F(Predictions, BeginAtAThirdOfTheWalltimeAndFollowTheLatestRuns) {
  EXPECT_EQ(expected(usual), 3h);
  ran(usual, 10min, 5);
  EXPECT_THAT(expected(usual), AllOf(Gt(10min), Lt(12min)));
  ran(usual, 20min, 8);
  EXPECT_THAT(expected(usual), AllOf(Gt(19min), Lt(23min)));
}

TEST_F(Predictions, FollowTheMostSimilarRuns) {
  for (const auto& other : {JobTraits{10h, 16, 1}, JobTraits{9h, 8, 1}, JobTraits{9h, 16, 2}}) {
    runtime_histories = {};
    for (int round = 0; round < 6; ++round) {
      ran(other, 2h);
      ran(usual, 5min);
    }
    EXPECT_GT(expected(other), 2 * expected(usual));
  }
}

TEST_F(Predictions, NeverExceedTheWalltime) {
  ran(usual, 9h, 20);
  EXPECT_LE(expected({10s, 16, 1}), 10s);
  EXPECT_LE(expected(usual), 9h);
}

TEST_F(Predictions, TreatNamesThatDifferOnlyInDigitsAsEqual) {
  const auto traits = [](const std::string& name) { return traits_of(job_of("1", "nodes=1", "Job_Name=" + name)); };
  EXPECT_EQ(traits("run17"), traits("run128"));
  EXPECT_NE(traits("run17"), traits("test17"));
}

TEST_F(Predictions, AreNotFooledTwiceByShortJobsBeforeALongOne) {
  ran(usual, 1s, 20);
  EXPECT_LT(expected(usual), 2min);
  ran(usual, 9h);
  ran(usual, 1s, 1000);
  EXPECT_GT(expected(usual), 20min);
}

TEST_F(Predictions, HistoriesSurviveARestart) {
  ran(usual, 10min, 20);
  ran({2h, 1, 7}, 2h);
  const Folder folder;
  SqliteStateStore{folder / "lanai.db"}.commit({.runtime_histories = runtime_histories});
  const auto loaded = SqliteStateStore{folder / "lanai.db"}.load().runtime_histories;
  EXPECT_EQ(*loaded.of(user), *runtime_histories.of(user));
  EXPECT_EQ(loaded.site, runtime_histories.site);
}

TEST_F(Predictions, ScaleTheBoundToTheSitesRunsAndBacklogUnlessItIsSet) {
  ran(usual, 9h);
  const auto quiet = wait_bound({}, runtime_histories, 0);
  EXPECT_GT(wait_bound({}, runtime_histories, 1e9), quiet);
  EXPECT_LT(wait_bound({}, runtime_histories, 1e9), 3 * quiet);
  runtime_histories = {};
  ran({90h, 16, 1}, 90h);
  EXPECT_EQ(wait_bound({}, runtime_histories, 0), 10 * quiet);
  EXPECT_EQ(wait_bound(config_of("ADAPTIVEMAXWAIT 2:00:00")->backfill, runtime_histories, 1e9), 2h);
}

}  // namespace
}  // namespace lanai::test

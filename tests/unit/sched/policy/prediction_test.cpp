#include "sched/policy/prediction.hpp"

#include "sched/policy/adaptive.hpp"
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
      learn({user, {traits, run}, suggested_run(runtime_histories, user, traits), epoch}, runtime_histories, changes);
      runtime_histories.apply(changes);
    }
  }
  [[nodiscard]] RunDistribution predicted(const JobTraits& traits) const {
    return predict_run(finished_runs_of(runtime_histories, user), traits, forever);
  }
  [[nodiscard]] Seconds expected(const JobTraits& traits) const { return predicted(traits).geometric_mean(); }

  Name user{"alice"};
  JobTraits usual{9h, 16, 1};
  RuntimeHistories runtime_histories;
};

TEST(RunDistribution, GivesMeansQuantilesAndTheRestOfARun) {
  const RunDistribution run{{{1000, 1}, {10, 2}, {100, 1}}};
  EXPECT_EQ(run.mean(), 280s);
  EXPECT_DOUBLE_EQ(run.mean_inverse(), 0.05275);
  EXPECT_EQ(run.quantile(0.5), 10s);
  EXPECT_EQ(run.quantile(0.6), 100s);
  EXPECT_EQ(run.quantile(1), 1000s);
  EXPECT_DOUBLE_EQ(run.mean_excess_over(60s), 245);
  EXPECT_EQ(run.rest_after(0s), 280s);
  EXPECT_EQ(run.rest_after(50s), 500s);
  EXPECT_EQ(run.rest_after(100s), 900s);
  EXPECT_EQ(run.rest_after(3000s), 3000s);
}

TEST_F(Predictions, FollowTheLatestRuns) {
  ran(usual, 10min, 5);
  EXPECT_EQ(predicted(usual).quantile(0.5), 10min);
  ran(usual, 20min, 4);
  EXPECT_EQ(predicted(usual).quantile(0.5), 20min);
}

TEST_F(Predictions, KeepBothModesOfJobsThatFailAtOnceOrRunLong) {
  for (int round = 0; round < 8; ++round) {
    ran(usual, 8h);
    ran(usual, 50s);
  }
  runtime_histories.by_user[user] = std::make_shared<RuntimeHistory>(runtime_histories.of(user)->runs);
  EXPECT_EQ(predicted(usual).quantile(0.3), 50s);
  EXPECT_EQ(predicted(usual).quantile(0.8), 8h);
  EXPECT_THAT(predicted(usual).rest_after(1h), AllOf(Gt(6h), Lt(7h)));
}

TEST_F(Predictions, OfANewUserFollowThePartOfTheWalltimeThatTheSiteUses) {
  EXPECT_THAT(predicted(usual).quantile(0.45), AllOf(Gt(5min), Lt(15min)));
  ran({1h, 1, 1}, 50min, 2000);
  user = Name{"newcomer"};
  EXPECT_GT(predicted(usual).quantile(0.2), 6h);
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
  EXPECT_EQ(predicted({10s, 16, 1}).quantile(1), 10s);
  EXPECT_EQ(predicted(usual).quantile(1), 9h);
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
  ran({2h, 1, 7}, 2h, 90);
  runtime_histories.site = with_new_peak(*runtime_histories.site, 5000, epoch).value();
  const Folder folder;
  SqliteStateStore{folder / "lanai.db"}.commit({.runtime_histories = runtime_histories});
  const auto loaded = SqliteStateStore{folder / "lanai.db"}.load().runtime_histories;
  EXPECT_EQ(*loaded.of(user), *runtime_histories.of(user));
  EXPECT_EQ(loaded.site, runtime_histories.site);
}

TEST(AdaptiveScale, FollowsTheSitesRunsAndPeakBacklogUnlessTheBoundIsSet) {
  const SiteRuntimeHistory quiet{.run = {1, 36'000}};
  const auto bound = [](const SiteRuntimeHistory& site, Instant now, Amount procs = 0, Seconds walltime = 0s) {
    return wait_bound_of(procs, walltime, adaptive_scale({}, site, 100, now));
  };
  EXPECT_EQ(bound(quiet, epoch), 13h);
  EXPECT_EQ(bound(quiet, epoch, 100), 9h + 45min);
  EXPECT_EQ(bound(quiet, epoch, 30, 20h), 5h + 12min);
  EXPECT_GT(bound(quiet, epoch, 1, 20h), 12h);
  const auto busy = with_new_peak(quiet, 36'000, epoch).value();
  EXPECT_EQ(bound(busy, epoch), 28h);
  EXPECT_THAT(bound(busy, epoch + std::chrono::days{90}), AllOf(Gt(18h), Lt(19h)));
  EXPECT_EQ(with_new_peak(busy, 37'000, epoch), std::nullopt);
  EXPECT_EQ(bound(with_new_peak(busy, 1e9, epoch).value(), epoch), 85h);
  EXPECT_EQ(wait_bound_of(100, 9h, adaptive_scale(config_of("ADAPTIVEMAXWAIT 2:00:00")->backfill, busy, 100, epoch)),
            2h);
}

}  // namespace
}  // namespace lanai::test

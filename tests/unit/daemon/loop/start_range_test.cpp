// Tests that the daemon learns start ranges from its own waits, keeps them, and corrects them by what it knows.
#include "daemon/api/reservation_request.hpp"
#include "explain/reports/estimate.hpp"
#include "storage/state/sqlite_state_store.hpp"
#include "support/files.hpp"
#include "support/rig.hpp"

namespace lanai::test {
namespace {

// Jobs request ten hours and run for ten minutes. Each arrives just after the one before it has started.
class LearnedRanges : public testing::Test {
 public:
  LearnedRanges() {
    rig.run_time = [](const Job& /*job*/) { return 10min; };
    submit();
  }

  std::string submit() {
    auto id = rig.submit("nodes=1:ppn=4,walltime=36000");
    rig.loop->wake(rig.now());
    rig.run(2s);
    return id;
  }
  void wait_in_turn(int jobs) {
    for (; jobs > 0; --jobs) {
      const auto id = submit();
      while (rig.job(id).state == JobState::queued) rig.run(30s);
    }
  }
  [[nodiscard]] std::optional<StartRangeReport> range_of(const std::string& id) const {
    const auto view = rig.publisher.get().view;
    return estimate_start(*view, view->cluster().find_job(id).value()).start_range;
  }
  [[nodiscard]] Seconds until(std::int64_t time) const { return from_epoch(time) - rig.now().wall; }

  Rig rig{"RMPOLLINTERVAL 60", 1};
};

TEST_F(LearnedRanges, AppearOnceEnoughJobsHaveWaitedAndSurviveARestart) {
  wait_in_turn(50);
  EXPECT_FALSE(range_of(submit()));
  rig.run(11min);
  wait_in_turn(150);
  rig.restart();
  const auto range = range_of(submit()).value();
  EXPECT_THAT(until(range.p50), AllOf(testing::Gt(5min), testing::Lt(20min)));
  EXPECT_THAT(until(range.p90), AllOf(testing::Ge(until(range.p50)), testing::Lt(1h)));
  const auto model = rig.loop->state().wait_model;
  EXPECT_GT(model->counts.jobs, 90);
  const Folder folder;
  SqliteStateStore{folder / "lanai.db"}.commit({.wait_model = model});
  EXPECT_EQ(*SqliteStateStore{folder / "lanai.db"}.load().wait_model, *model);
}

TEST_F(LearnedRanges, NeverBeginBeforeMaintenanceEndsAndAreNotGivenToAHeldJob) {
  wait_in_turn(120);
  const auto now = rig.now().wall;
  const ReservationRequest request{.nodes = "ALL", .start = to_epoch(now + 1h), .end = to_epoch(now + 30h)};
  rig.loop->execute({.action = CreateReservation{reservation_spec_of(request, "root", now)}}, rig.now());
  const auto reserved = submit();
  const auto behind = submit();
  EXPECT_GE(range_of(reserved).value().p50, to_epoch(now + 30h));
  EXPECT_GT(range_of(behind).value().p50, to_epoch(now + 30h));
  rig.change_holds(behind, false);
  EXPECT_FALSE(range_of(behind));
}

}  // namespace
}  // namespace lanai::test

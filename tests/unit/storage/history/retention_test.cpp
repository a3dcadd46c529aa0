// What is pruned, by which clock, and what goes on while the history cannot be written.
#include "daemon/monitor/fallback_alerts.hpp"
#include "storage/history/schema.hpp"
#include "storage/state/control_tables.hpp"
#include "support/history_rig.hpp"

namespace lanai::test {
namespace {

// As the history's own clock does not go by a test's.
Observation at(const HistoryRig& rig, Instant now) {
  auto observation = rig.observation();
  observation.now = now;
  observation.steady_now = SteadyClock::now();
  return observation;
}

TEST(Pruning, AStartWithTheClockFarAheadCostsNoHistory) {
  HistoryRig rig;
  rig.submit("nodes=1,walltime=60");
  rig.watch(2min);
  const auto events = rig.events({}).size();
  ASSERT_GT(events, 0U);
  for (int start = 0; start < 3; ++start) {
    rig.crash();
    rig.recorder->prune(at(rig, epoch + std::chrono::years{20}), unlimited);
  }
  EXPECT_EQ(rig.events({}).size(), events);
}

TEST(Pruning, TakesOldChangesOutOfTheStateOnceTheHistoryHasThem) {
  HistoryRig rig;
  rig.store.commit(
      {.audit_records = {{epoch - std::chrono::years{5}, "root", "", "old"}, {epoch, "root", "", "recent"}}});
  rig.watch(1s);
  rig.crash();
  rig.recorder->prune(at(rig, epoch), unlimited);
  rig.store.release_audit_records(rig.recorder->last_expired_audit_record());
  rig.store.commit({.audit_records = {{epoch, "root", "", "new"}}});
  const auto kept = read_audit_records(state_file_in(rig.folder / ""), "", 10);
  ASSERT_EQ(kept.size(), 2U);
  EXPECT_EQ(kept.front().what, "recent");
}

TEST(FallbackAlerts, RaiseEachAlertOnceBeforeDuringAndAfterAFaultOfTheHistory) {
  HistoryRig rig{
      "ALERTCFG[DEFAULT] PROGRAM=tell\nALERTCFG[up] WHEN=lanai_manager_up ABOVE=0\nALERTCFG[disk] "
      "WHEN=lanai_history_saved BELOW=1"};
  EXPECT_EQ(rig.watch(1min).size(), 1U);
  FallbackAlerts fallback{history::file_in(rig.folder / "")};
  auto failing = rig.observation();
  failing.health.history_fault = "the disk is full";
  const auto calls = fallback.review(failing);
  ASSERT_EQ(calls.size(), 1U);
  EXPECT_EQ(calls.front().arguments.at(1), "disk");
  fallback.hand_back();
  rig.crash();
  const auto later = rig.watch(1min);
  ASSERT_EQ(later.size(), 1U);
  EXPECT_EQ(later.front().arguments.at(0), "cleared");
}

}  // namespace
}  // namespace lanai::test

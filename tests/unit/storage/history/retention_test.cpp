// What is pruned from the history and the state database, and by which clock.
#include "storage/history/schema.hpp"
#include "storage/state/control_tables.hpp"
#include "support/history_rig.hpp"

namespace lanai::test {
namespace {

// Prunes with the wall clock at `now`, and returns the number of the last expired audit record.
std::int64_t prune_at(HistoryRig& rig, Instant now) {
  HistoryWriter writer{rig.folder / "", std::nullopt};
  auto observation = rig.observation();
  observation.now = now;
  observation.steady_now = SteadyClock::now();  // HistoryWriter measures its uptime on the real clock
  writer.prune(observation, unlimited);
  return writer.last_expired_audit_record();
}

TEST(Pruning, AStartWithTheClockFarAheadCostsNoHistory) {
  HistoryRig rig;
  rig.submit("nodes=1,walltime=60");
  rig.watch(2min);
  const auto events = rig.events({}).size();
  ASSERT_GT(events, 0U);
  for (int start = 0; start < 3; ++start) prune_at(rig, epoch + std::chrono::years{20});
  EXPECT_EQ(rig.events({}).size(), events);
}

TEST(Pruning, TakesOldChangesOutOfTheStateOnceTheHistoryHasThem) {
  HistoryRig rig;
  rig.store.commit(
      {.audit_records = {{epoch - std::chrono::years{5}, "root", "", "old"}, {epoch, "root", "", "recent"}}});
  rig.watch(1s);
  rig.store.release_audit_records(prune_at(rig, epoch));
  rig.store.commit({.audit_records = {{epoch, "root", "", "new"}}});
  const auto kept = read_audit_records(state_file_in(rig.folder / ""), "", 10);
  ASSERT_EQ(kept.size(), 2U);
  EXPECT_EQ(kept.front().what, "recent");
}

}  // namespace
}  // namespace lanai::test

#include "unit/daemon/loop/loop_parts.hpp"

namespace lanai::test {
namespace {

StateUpdate deferral_until(Instant until) {
  StateUpdate update;
  update.put("1", {.created = epoch, .deferral = Deferral{HoldReason::no_resources, epoch, until}});
  return update;
}

Status status_of(const StateCommitter& committer) {
  Status status;
  committer.describe(status);
  return status;
}

TEST(StateCommitter, ChangesTheStateInMemoryOnlyWhenTheStoreHasCommitted) {
  LoopParts parts;
  auto& committer = parts.context.committer;
  parts.store.disk_full = true;
  EXPECT_FALSE(committer.try_commit(deferral_until(epoch + 1h)));
  EXPECT_THROW(committer.commit(deferral_until(epoch + 1h)), NotSaved);
  EXPECT_THAT(committer.state().jobs, IsEmpty());
  EXPECT_EQ(status_of(committer).store_fault, "disk full");
  EXPECT_EQ(parts.log, "nothing is started while the state cannot be saved: disk full\n");

  parts.store.disk_full = false;
  committer.commit(deferral_until(epoch + 1h));
  EXPECT_TRUE(committer.state().jobs.contains(std::string{"1"}));
  EXPECT_EQ(status_of(committer).store_fault, "");
  EXPECT_EQ(parts.store.last_sequence(), 1);
}

TEST(StateCommitter, DoesNotTroubleTheStoreWithAnEmptyUpdate) {
  LoopParts parts;
  parts.store.disk_full = true;
  EXPECT_TRUE(parts.context.committer.try_commit({}));
}

TEST(StateCommitter, ShiftsStoredTimesByAJumpOfTheClockAsSoonAsThatCanBeCommitted) {
  LoopParts parts;
  auto& committer = parts.context.committer;
  committer.follow_clock(parts.now());
  committer.commit(deferral_until(epoch + 1h));
  const Moment after_jump{epoch + 24h + 10s, parts.now().steady + 10s};
  parts.store.disk_full = true;
  EXPECT_FALSE(committer.follow_clock(after_jump));
  parts.store.disk_full = false;
  EXPECT_TRUE(committer.follow_clock(after_jump));
  EXPECT_EQ(committer.clock_jumps(), 24h);
  EXPECT_EQ(parts.store.stored.jobs.at("1")->deferral.value().until, epoch + 25h);
}

}  // namespace
}  // namespace lanai::test

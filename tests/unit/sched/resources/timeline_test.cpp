#include "sched/resources/timeline.hpp"

#include "support/site.hpp"

namespace lanai::test {
namespace {

Timeline timeline_of(std::size_t width, const Amounts& capacity) {
  Timeline timeline{width, capacity};
  timeline.restart(epoch);
  return timeline;
}

Amounts least_free(const Timeline& timeline, Seconds from, Seconds to) {
  Amounts free(2);
  timeline.least_free(0, {epoch + from, epoch + to}, free);
  return free;
}

TEST(Timeline, ReportsTheMinimumOfEachResourceInAWindow) {
  auto timeline = timeline_of(2, {8, 100});
  timeline.take(0, {epoch, epoch + 10s}, Amounts{6, 10});
  timeline.take(0, {epoch + 20s, epoch + 30s}, Amounts{1, 90});
  EXPECT_THAT(least_free(timeline, 0s, 21s), ElementsAre(2, 10));
  EXPECT_THAT(least_free(timeline, 10s, 20s), ElementsAre(8, 100));
  EXPECT_THAT(least_free(timeline, 29s, 99s), ElementsAre(7, 10));
  EXPECT_TRUE(timeline.with_later_starts().contains(0));
  timeline.give_back(0, {epoch + 20s, epoch + 30s}, Amounts{1, 90});
  EXPECT_FALSE(timeline.with_later_starts().contains(0));
  EXPECT_EQ(timeline.next_change(0, {epoch + 10s, epoch + 11s}), std::nullopt);
}

TEST(Timeline, AnOvercommittedNodeDoesNotReduceTheIdleTotal) {
  auto timeline = timeline_of(1, {4, 4});
  timeline.take(0, {epoch - 5s, epoch + 10s}, Amounts{7});
  EXPECT_EQ(timeline.procs_free_now(0), -3);
  EXPECT_EQ(timeline.idle_procs(), 4);
}

TEST(Timeline, AWindowChangesWhenEitherEndCrossesAStep) {
  auto timeline = timeline_of(1, {4});
  timeline.take(0, {epoch + 20s, epoch + 30s}, Amounts{4});
  EXPECT_EQ(timeline.next_change(0, {epoch, epoch + 5s}), epoch + 16s);
  EXPECT_EQ(timeline.next_change(0, {epoch + 16s, epoch + 21s}), epoch + 20s);
}

TEST(Timeline, ARestartUndoesWhatWasTakenAndKeepsWhatIsOccupied) {
  auto timeline = timeline_of(2, {8, 100});
  timeline.occupy(0, epoch + 10s, Amounts{6, 10});
  timeline.take(0, {epoch, epoch + 30s}, Amounts{2, 50});
  EXPECT_FALSE(timeline.with_free_procs().contains(0));
  timeline.restart(epoch + 5s);
  EXPECT_THAT(least_free(timeline, 5s, 99s), ElementsAre(2, 90));
  EXPECT_TRUE(timeline.with_free_procs().contains(0));
  timeline.restart(epoch + 20s);
  timeline.vacate(0, epoch + 10s, Amounts{6, 10});
  EXPECT_EQ(timeline.idle_procs(), 8);
}

TEST(Timeline, AnOpeningMustLastForTheWholeWindow) {
  auto timeline = timeline_of(1, {4});
  timeline.take(0, {epoch, epoch + 10s}, Amounts{3});
  timeline.take(0, {epoch + 20s, epoch + 30s}, Amounts{4});
  const auto opening = [&](Amount procs, Seconds length) {
    return timeline.first_opening(0, {epoch, epoch + length}, Amounts{procs});
  };
  EXPECT_EQ(opening(1, 20s), epoch);
  EXPECT_EQ(opening(2, 10s), epoch + 10s);
  EXPECT_EQ(opening(2, 11s), epoch + 30s);
  EXPECT_EQ(opening(5, 1s), std::nullopt);
}

}  // namespace
}  // namespace lanai::test

#include "planner/timeline.hpp"

#include "support/site.hpp"

namespace lanai::test {
namespace {

Amounts least_free(const Timeline& timeline, Seconds from, Seconds to) {
  Amounts free(2);
  timeline.least_free(0, {epoch + from, epoch + to}, free);
  return free;
}

TEST(Timeline, GivesTheLeastOfEachResourceInAWindow) {
  Timeline timeline{epoch, 2, Amounts{8, 100}};
  timeline.take(0, {epoch, epoch + 10s}, Amounts{6, 10});
  timeline.take(0, {epoch + 20s, epoch + 30s}, Amounts{1, 90});
  EXPECT_THAT(least_free(timeline, 0s, 21s), ElementsAre(2, 10));
  EXPECT_THAT(least_free(timeline, 10s, 20s), ElementsAre(8, 100));
  EXPECT_THAT(least_free(timeline, 29s, 99s), ElementsAre(7, 10));
  EXPECT_TRUE(timeline.is_promised(0));
  timeline.give_back(0, {epoch + 20s, epoch + 30s}, Amounts{1, 90});
  EXPECT_FALSE(timeline.is_promised(0));
  EXPECT_EQ(timeline.next_change(0, {epoch + 10s, epoch + 11s}), std::nullopt);
}

TEST(Timeline, AnOvercommittedNodeTakesNothingFromTheOthers) {
  Timeline timeline{epoch, 1, Amounts{4, 4}};
  timeline.take(0, {epoch - 5s, epoch + 10s}, Amounts{7});
  EXPECT_EQ(timeline.procs_free_now(0), -3);
  EXPECT_EQ(timeline.idle_procs(), 4);
}

TEST(Timeline, AWindowChangesWhenEitherEndCrossesAStep) {
  Timeline timeline{epoch, 1, Amounts{4}};
  timeline.take(0, {epoch + 20s, epoch + 30s}, Amounts{4});
  EXPECT_EQ(timeline.next_change(0, {epoch, epoch + 5s}), epoch + 16s);
  EXPECT_EQ(timeline.next_change(0, {epoch + 16s, epoch + 21s}), epoch + 20s);
}

}  // namespace
}  // namespace lanai::test

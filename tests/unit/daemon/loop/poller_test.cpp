#include "daemon/loop/poller.hpp"

#include "unit/daemon/loop/loop_parts.hpp"

namespace lanai::test {
namespace {

struct PollerParts : LoopParts {
  using LoopParts::LoopParts;
  Poller poller{context, 0};
};

TEST(Poller, PollsAtOnceAndThenEveryIntervalOrAfterAWakeUp) {
  PollerParts parts{"RMPOLLINTERVAL 30"};
  auto& poller = parts.poller;
  const auto start = parts.now().steady;
  ASSERT_TRUE(poller.next(start, {}));
  poller.note_poll({}, {}, start);
  EXPECT_FALSE(poller.next(start + 29s, {}));
  EXPECT_EQ(poller.timer.due(), start + 30s);
  poller.timer.wake(start + 5s, *parts.context.config);
  EXPECT_EQ(poller.timer.due(), start + 5s);
}

TEST(Poller, BacksOffWhileTheResourceManagerFailsAndLogsTheFaultOnce) {
  PollerParts parts;
  auto& poller = parts.poller;
  for (const auto delay : {1s, 2s, 3s}) {
    poller.note_fault(poller.next(parts.now().steady, {}).value(), "no route", parts.now());
    parts.elapsed += delay;
    EXPECT_EQ(poller.timer.due(), parts.now().steady);
  }
  EXPECT_TRUE(poller.is_failing());
  ASSERT_TRUE(poller.next(parts.now().steady, {}));
  poller.note_poll({}, {}, parts.now().steady);
  EXPECT_FALSE(poller.is_failing());
  EXPECT_EQ(parts.log, "no route\nthe resource manager answers again\n");
}

TEST(Poller, LogsAWarningEachTimeItAppearsAnew) {
  PollerParts parts;
  auto& poller = parts.poller;
  for (const auto& warnings : std::vector<std::vector<std::string>>{{"odd"}, {"odd"}, {}, {"odd"}})
    poller.note_poll({}, warnings, parts.now().steady);
  EXPECT_EQ(parts.log, "odd\nodd\n");
}

TEST(Poller, ARefreshDoesNotMoveTheRegularPoll) {
  PollerParts parts{"RMPOLLINTERVAL 30"};
  auto& poller = parts.poller;
  const auto start = parts.now().steady;
  poller.next(start, {});
  poller.note_poll({}, {}, start);
  poller.timer.request_refresh();
  ASSERT_TRUE(poller.next(start + 10s, {}));
  EXPECT_TRUE(poller.timer.only_refreshes());
  poller.note_poll({}, {}, start + 10s);
  EXPECT_EQ(poller.timer.due(), start + 30s);
}

}  // namespace
}  // namespace lanai::test

#include "daemon/loop/dispatcher.hpp"

#include "unit/daemon/loop/loop_parts.hpp"

namespace lanai::test {
namespace {

// Two jobs that a pass will start.
struct DispatchParts : LoopParts {
  explicit DispatchParts(std::string_view config = "") : LoopParts{config} {
    submit("nodes=1");
    submit("nodes=1");
  }
  bool commit_pass() {
    const auto& polled = poll();
    return dispatcher.commit_plan(polled, cluster.plan(now().wall));
  }
  StartJob next_start() { return std::get<StartJob>(dispatcher.next(now().steady, now().steady).value()); }

  Dispatcher dispatcher{context};
};

TEST(Dispatcher, CommitsEveryStartBeforeItOffersTheFirst) {
  DispatchParts parts;
  ASSERT_TRUE(parts.commit_pass());
  EXPECT_TRUE(parts.stored_record("1").start && parts.stored_record("2").start);
  EXPECT_EQ(parts.next_start().job->id, "1");
  EXPECT_EQ(parts.next_start().job->id, "2");
  EXPECT_TRUE(parts.dispatcher.empty());
}

TEST(Dispatcher, OffersNothingThatCouldNotBeCommittedOrInTestMode) {
  DispatchParts full;
  full.store.disk_full = true;
  EXPECT_FALSE(full.commit_pass());
  EXPECT_TRUE(full.dispatcher.empty());
  DispatchParts test_mode{"SERVERMODE TEST"};
  EXPECT_TRUE(test_mode.commit_pass());
  EXPECT_TRUE(test_mode.dispatcher.empty());
}

TEST(Dispatcher, WithdrawingAStartRemovesItsRecord) {
  DispatchParts parts;
  parts.commit_pass();
  parts.dispatcher.withdraw_starts_of({"1"});
  EXPECT_FALSE(parts.stored_record("1").start);
  EXPECT_EQ(parts.next_start().job->id, "2");
}

TEST(Dispatcher, WithdrawsTheRestOfAPlanTwoSecondsAfterItsFirstCall) {
  DispatchParts parts;
  parts.commit_pass();
  parts.next_start();
  EXPECT_FALSE(parts.dispatcher.withdraw_if_expired(parts.now().steady + 2s));
  EXPECT_TRUE(parts.dispatcher.withdraw_if_expired(parts.now().steady + 3s));
  EXPECT_TRUE(parts.stored_record("1").start);
  EXPECT_FALSE(parts.stored_record("2").start);
}

TEST(Dispatcher, RecordsARefusedStartAsAFailure) {
  DispatchParts parts;
  parts.commit_pass();
  parts.dispatcher.note_refused_start(parts.next_start(), {Refusal::Blame::nodes, "no MOM"}, parts.now().wall);
  EXPECT_FALSE(parts.stored_record("1").start);
  EXPECT_EQ(parts.stored_record("1").failures.message, "no MOM");
}

}  // namespace
}  // namespace lanai::test

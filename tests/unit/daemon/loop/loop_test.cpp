#include "support/files.hpp"
#include "support/rig.hpp"

namespace lanai::test {
namespace {

TEST(Loop, PollsEveryIntervalAndReadsNodesEveryNthTime) {
  Rig rig{"RMPOLLINTERVAL 30\nNODEPOLLFREQUENCY 3", 1};
  rig.run(181s);
  std::vector<bool> nodes_too;
  std::ranges::transform(rig.calls, std::back_inserter(nodes_too),
                         [](const RmCall& call) { return std::get<PollCluster>(call).nodes_too; });
  EXPECT_THAT(nodes_too, ElementsAre(true, false, false, true, false, false, true));
}

TEST(Loop, AWakeUpStartsAJobAtOnceAndTheNextPollConfirmsIt) {
  Rig rig{"", 1};
  rig.run(5s);
  const auto job = rig.submit("nodes=1");
  rig.loop->wake(rig.now());
  rig.run(10ms);
  EXPECT_EQ(rig.job(job).state, JobState::running);
  EXPECT_FALSE(rig.stored.jobs.at(job)->start.value().confirmed);
  rig.run(2s);
  EXPECT_TRUE(rig.stored.jobs.at(job)->start.value().confirmed);
}

TEST(Loop, AggregationWaitsForQuietButNotPastTheRegularPoll) {
  Rig rig{"JOBAGGREGATIONTIME 5\nRMPOLLINTERVAL 60", 1};
  const auto wake_every_second = [&](int times) {
    for (; times > 0; --times, rig.run(1s)) rig.loop->wake(rig.now());
  };
  rig.run(1s);
  wake_every_second(10);
  rig.run(3s);
  EXPECT_EQ(rig.count<PollCluster>(), 1);
  rig.run(2s);
  EXPECT_EQ(rig.count<PollCluster>(), 2);
  wake_every_second(70);
  EXPECT_EQ(rig.count<PollCluster>(), 3);
}

TEST(Loop, AFloodOfWakeUpsLeavesTheServerHalfOfItsTime) {
  Rig rig{"", 1};
  rig.answer = [&](const RmCall& call) {
    rig.elapsed += 1s;
    rig.loop->wake(rig.now());
    return perform(rig.cluster, call);
  };
  rig.run(20s);
  EXPECT_EQ(rig.count<PollCluster>(), 10);
}

TEST(Loop, AHoldThatArrivesBetweenThePassAndTheStartWins) {
  Rig rig{"", 1};
  const auto first = rig.submit("nodes=1");
  const auto second = rig.submit("nodes=1");
  rig.answer = [&](const RmCall& call) {
    if (std::holds_alternative<StartJob>(call)) {
      EXPECT_THAT(rig.change_holds(first, false), ElementsAre(first));
      EXPECT_THAT(rig.change_holds(second, false), IsEmpty());
    }
    return perform(rig.cluster, call);
  };
  rig.run(2min);
  EXPECT_EQ(rig.count<StartJob>(), 1);
  EXPECT_EQ(rig.job(second).state, JobState::queued);
}

TEST(Loop, AStartWhoseReplyWasLostIsNotRepeatedAndNobodyIsBlamed) {
  for (const bool happened : {true, false}) {
    Rig rig{"", 1};
    const auto first = rig.submit("nodes=1:ppn=4");
    rig.submit("nodes=1:ppn=4");
    rig.answer = [&](const RmCall& call) {
      if (!std::holds_alternative<StartJob>(call) || rig.count<StartJob>() > 1) return perform(rig.cluster, call);
      if (happened) perform(rig.cluster, call);
      return RmOutcome{.fault = "no answer in time"};
    };
    rig.run(20s);
    EXPECT_EQ(rig.count<StartJob>(), happened ? 1 : 2);
    EXPECT_EQ(rig.job(first).state, JobState::running);
    EXPECT_EQ(rig.stored.jobs.at(first)->failures.count, 0);
  }
}

TEST(Loop, AJobThatIsNotListedAfterItsStartIsCountedAsARunOnlyIfTheStartWasAccepted) {
  for (const bool is_accepted : {true, false}) {
    Rig rig{"", 1};
    rig.submit("nodes=1");
    rig.answer = [&](const RmCall& call) {
      if (std::holds_alternative<StartJob>(call)) return RmOutcome{.fault = is_accepted ? "" : "no answer in time"};
      auto outcome = perform(rig.cluster, call);
      if (auto& polled = outcome.poll.cluster; polled && rig.count<StartJob>() > 0) polled = polled->with_jobs({});
      return outcome;
    };
    rig.run(2min);
    ASSERT_EQ(rig.count<StartJob>(), 1);
    EXPECT_EQ(rig.stored.job_statistics.empty(), !is_accepted);
    EXPECT_TRUE(rig.stored.jobs.empty());
  }
}

TEST(Loop, ALongRunOfStartsIsBrokenByAFreshPoll) {
  Rig rig{"", 5};
  for (int count = 0; count < 20; ++count) rig.submit("nodes=1");
  rig.answer = [&](const RmCall& call) {
    if (std::holds_alternative<StartJob>(call)) rig.elapsed += 500ms;
    return perform(rig.cluster, call);
  };
  rig.run(10100ms);
  EXPECT_EQ(rig.count<StartJob>(), 20);
  EXPECT_GE(rig.count<PollCluster>(), 5);
}

TEST(Loop, APassThatTakesLongStillStartsItsJobs) {
  Rig rig{"", 1};
  const auto job = rig.submit("nodes=1");
  rig.run(1ms);
  rig.elapsed += 30s;
  rig.run(1ms);
  EXPECT_EQ(rig.job(job).state, JobState::running);
}

TEST(Loop, AStartThatAlwaysBreaksTheConnectionDoesNotStarveTheQueue) {
  Rig rig{"", 1};
  const auto cursed = rig.submit("nodes=1:ppn=4");
  const auto other = rig.submit("nodes=1");
  rig.answer = [&](const RmCall& call) {
    const auto* start = std::get_if<StartJob>(&call);
    return start != nullptr && start->job->id == cursed ? RmOutcome{.fault = "closed"} : perform(rig.cluster, call);
  };
  rig.run(30s);
  EXPECT_EQ(rig.job(other).state, JobState::running);
}

TEST(Loop, StartsGoRoundTheNodes) {
  Rig rig{"", 2};
  for (int count = 0; count < 4; ++count) rig.submit("nodes=1:ppn=2");
  rig.run(10ms);
  std::vector<std::string> order;
  for (const auto& call : std::span{rig.calls}.subspan(1)) order.push_back(std::get<StartJob>(call).job->id);
  EXPECT_THAT(order, ElementsAre("1", "3", "2", "4"));
}

TEST(Loop, StartsNothingAndAcknowledgesNothingThatItCannotStore) {
  Rig rig{"RMPOLLINTERVAL 5", 1};
  const auto job = rig.submit("nodes=1");
  rig.disk_full = true;
  rig.run(20s);
  EXPECT_EQ(rig.count<StartJob>(), 0);
  EXPECT_EQ(rig.publisher.get().store_fault, "disk full");
  EXPECT_THAT(error_from([&] { return rig.change_holds(job, false); }), HasSubstr("could not be saved"));
  rig.disk_full = false;
  rig.run(6s);
  EXPECT_EQ(rig.job(job).state, JobState::running);
  EXPECT_EQ(rig.publisher.get().store_fault, "");
}

TEST(Loop, RetriesAFailedStartWithoutWaitingForThePoll) {
  Rig rig{"RMPOLLINTERVAL 600", 1};
  const auto job = rig.submit("nodes=1");
  rig.answer = [&](const RmCall& call) {
    if (!std::holds_alternative<StartJob>(call) || rig.count<StartJob>() > 1) return perform(rig.cluster, call);
    return RmOutcome{.refusal = Refusal{Refusal::Blame::server, "rc: 15004"}};
  };
  rig.run(4s);
  EXPECT_THAT(rig.job(job).comment, AllOf(HasSubstr("deferred (RMFailure)"), HasSubstr("rc: 15004")));
  rig.run(4s);
  EXPECT_EQ(rig.job(job).state, JobState::running);
  EXPECT_EQ(rig.job(job).comment, "");
}

TEST(Comments, AreWrittenOnceSlowlyAfterTheStartsAndNeverOverAUsersOwn) {
  Rig rig{"RMPOLLINTERVAL 5", 1};
  const auto own = rig.submit("nodes=1:ppn=5", "comment=mine");
  for (int count = 0; count < 54; ++count) rig.submit("nodes=1");
  rig.run(2s);
  EXPECT_TRUE(std::holds_alternative<StartJob>(rig.calls.at(4)));
  EXPECT_LE(rig.count<CommentOnJob>(), 20);
  rig.run(1min);
  EXPECT_EQ(rig.count<CommentOnJob>(), 50);
  EXPECT_EQ(rig.job("55").comment, "Lanai: waiting for room on suitable nodes");
  EXPECT_EQ(rig.job(own).comment, "mine");
}

TEST(Comments, ThatTheServerRefusesAreNotOfferedAgain) {
  Rig rig{"RMPOLLINTERVAL 5", 1};
  rig.submit("nodes=1:ppn=5");
  rig.answer = [&](const RmCall& call) {
    return std::holds_alternative<CommentOnJob>(call) ? RmOutcome{.refusal = Refusal{}} : perform(rig.cluster, call);
  };
  rig.run(1min);
  EXPECT_EQ(rig.count<CommentOnJob>(), 1);
}

TEST(Loop, InTestModeOnlyReads) {
  Rig rig{"SERVERMODE TEST", 1};
  rig.submit("nodes=1");
  rig.submit("nodes=1:ppn=5");
  rig.run(5min);
  EXPECT_EQ(rig.count<PollCluster>(), std::ssize(rig.calls));
  EXPECT_EQ(rig.publisher.get().view->plan().starts.size(), 1U);
}

}  // namespace
}  // namespace lanai::test

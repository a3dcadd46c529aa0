#include "explain/wording/why.hpp"
#include "support/fake_allocation_manager.hpp"
#include "support/rig.hpp"

namespace lanai::test {
namespace {

struct FundingRig : Rig {
  explicit FundingRig(const std::string& more = "", int nodes = 1)
      : Rig{"RMPOLLINTERVAL 10\nAMCFG[b] TYPE=FILE " + more, nodes} {
    allocation_manager = [this](const AmCall& call) {
      return is_down ? AmOutcome{.fault = "it is down"} : perform(gold, call);
    };
  }
  std::string why(const std::string& id) {
    const auto view = publisher.get().view;
    return lanai::why(*view, view->cluster().find_job(id).value());
  }
  void order(const std::string& id, JobAction act) {
    const auto view = publisher.get().view;
    loop->submit(
        {view->cluster().jobs()[view->cluster().find_job(id).value()], act}, [](const JobCommandResult&) {}, now());
    run(15s);
  }

  // Makes the server leave the job out of its lists.
  void hide_while(const std::string& id, const bool& is_hidden) {
    answer = [this, id, &is_hidden](const RmCall& call) {
      auto outcome = perform(cluster, call);
      if (auto& read = outcome.poll.cluster; read && is_hidden) {
        auto jobs = read->jobs();
        std::erase_if(jobs, [&](const auto& job) { return job->id == id; });
        read = read->with_jobs(std::move(jobs));
      }
      return outcome;
    };
  }

  FakeAllocationManager gold;
  bool is_down = false;
};

TEST(AllocationManager, FundsAreSetAsideBeforeTheStartAndChargedAtTheEnd) {
  FundingRig rig;
  const auto job = rig.submit("nodes=1:ppn=2,walltime=600");
  rig.answer = [&](const RmCall& call) {
    EXPECT_TRUE(!std::holds_alternative<StartJob>(call) || rig.gold.set_aside.contains(job));
    return perform(rig.cluster, call);
  };
  rig.run(1s);
  EXPECT_EQ(rig.job(job).state, JobState::running);
  rig.run(11min);
  EXPECT_EQ(rig.gold.balances["usual"], 1e9 - 1200);
  EXPECT_TRUE(rig.gold.set_aside.empty() && rig.stored.funds.liens.empty() && rig.stored.funds.outbox.empty());
}

TEST(AllocationManager, AJobShortOfFundsIsDeferredKeepsNoNodesAndStartsAfterADeposit) {
  FundingRig rig;
  const auto poor = rig.submit("nodes=1:ppn=4,walltime=300", "Account_Name=poor");
  const auto next = rig.submit("nodes=1:ppn=4,walltime=60");
  rig.run(1s);
  EXPECT_EQ(rig.job(next).state, JobState::running);
  EXPECT_THAT(rig.why(poor),
              AllOf(HasSubstr("account poor has 100 credits available, and it needs 1200: a shortfall of 1100"),
                    HasSubstr("deferred (CannotDebitAccount)")));
  rig.run(30min);
  rig.gold.balances["poor"] = 1200;
  rig.run(5min + 1s);
  EXPECT_NE(rig.job(poor).state, JobState::queued);
}

TEST(AllocationManager, AJobMovesToTheFallbackAccountAndComesUnderItsPolicy) {
  FundingRig rig{"FALLBACKACCOUNT=+-low\nACCOUNTCFG[poor-low] MAXJOB=1"};
  rig.gold.balances["poor-low"] = 1e6;
  const auto first = rig.submit("nodes=1,walltime=600", "Account_Name=poor");
  const auto second = rig.submit("nodes=1,walltime=600", "Account_Name=poor");
  rig.run(5min);
  EXPECT_THAT(rig.why(first),
              HasSubstr("charged to the fallback account poor-low, as the allocation manager refused account poor"));
  EXPECT_THAT(rig.why(second), HasSubstr("MAXJOB=1"));
  EXPECT_FALSE(rig.gold.set_aside.contains(second));
  rig.run(20min);
  EXPECT_EQ(rig.gold.balances["poor-low"], 1e6 - 1200);
}

TEST(AllocationManager, WhileItIsDownJobsStartOrAreDeferredOrCancelledAsTheSiteSays) {
  for (const auto& [action, state, words] : {std::tuple{"NONE", JobState::running, "running"},
                                             {"DEFER", JobState::queued, "deferred (BankFailure)"},
                                             {"CANCEL", JobState::finished, "as it has no funds: it is down"}}) {
    FundingRig rig{std::string{"JFACTION="} + action};
    rig.is_down = true;
    const auto job = rig.submit("nodes=1,walltime=600");
    rig.run(1min);
    EXPECT_EQ(rig.job(job).state, state) << action;
    EXPECT_THAT(rig.why(job), HasSubstr(words));
    EXPECT_LT(rig.count<PollCluster>(), 30);
    rig.is_down = false;
    rig.run(2min);
    EXPECT_EQ(rig.gold.set_aside.contains(job), state != JobState::finished) << action;
  }
}

TEST(AllocationManager, FundsAreReleasedAfterAFailedStartAPreemptionOrACancellation) {
  FundingRig rig;
  const auto job = rig.submit("nodes=1,walltime=600");
  rig.answer = [&](const RmCall& call) {
    return std::holds_alternative<StartJob>(call) ? RmOutcome{.refusal = Refusal{.message = "no"}}
                                                  : perform(rig.cluster, call);
  };
  rig.run(2s);
  EXPECT_TRUE(rig.gold.set_aside.empty());
  rig.answer = [&](const RmCall& call) { return perform(rig.cluster, call); };
  rig.run(15s);
  for (const auto& [act, has_funds] :
       {std::pair{JobAction::suspend, false}, {JobAction::resume, true}, {JobAction::cancel, false}}) {
    rig.order(job, act);
    EXPECT_EQ(rig.gold.set_aside.contains(job), has_funds) << static_cast<int>(act);
  }
  EXPECT_TRUE(rig.gold.charges.empty());
}

TEST(AllocationManager, DebitAllChargesACancelledJobForTheTimeThatItWasNotSuspended) {
  FundingRig rig{"CHARGEPOLICY=DEBITALLWC"};
  const auto job = rig.submit("nodes=1,walltime=600");
  rig.run(100s);
  rig.order(job, JobAction::suspend);
  rig.run(1h);
  rig.order(job, JobAction::cancel);
  EXPECT_NEAR(1e9 - rig.gold.balances["usual"], 100, 2);
}

TEST(AllocationManager, OneThatHangsStallsNoPassAndLetsNoJobJumpTheQueue) {
  FundingRig rig;
  rig.allocation_manager = [](const AmCall&) { return std::nullopt; };
  const auto job = rig.submit("nodes=1:ppn=4,walltime=600");
  rig.run(1min);
  EXPECT_GE(rig.publisher.get().stats.iterations, 6);
  EXPECT_THAT(rig.why(job), HasSubstr("starts when the allocation manager has set its funds aside"));
  EXPECT_EQ(rig.count<StartJob>(), 0);
}

TEST(AllocationManager, ARefusedChargeIsKeptAndHoldsUpNoOther) {
  FundingRig rig;
  rig.gold.balances["closed"] = 1e6;
  rig.submit("nodes=1,walltime=60", "Account_Name=closed");
  rig.submit("nodes=1,walltime=120");
  rig.run(30s);
  rig.gold.balances.erase("closed");
  rig.run(3min);
  EXPECT_EQ(rig.gold.charges.size(), 1U);
  EXPECT_EQ(rig.publisher.get().allocation_manager.refused, 1);
  rig.gold.balances["closed"] = 0;
  rig.run(10min);
  EXPECT_EQ(rig.gold.balances["closed"], -60);
}

TEST(AllocationManager, AJobThatTheServerLeavesOutForAWhileIsChargedForItsWholeRunOnce) {
  FundingRig rig;
  bool is_hidden = false;
  rig.hide_while(rig.submit("nodes=1,walltime=7200"), is_hidden);
  rig.run(10min);
  is_hidden = true;
  rig.run(1min);
  EXPECT_NEAR(1e9 - rig.gold.balances["usual"], 600, 10);
  rig.restart();
  is_hidden = false;
  rig.run(2h);
  EXPECT_EQ(1e9 - rig.gold.balances["usual"], 7200);
  EXPECT_TRUE(rig.stored.funds.liens.empty());
}

TEST(AllocationManager, ACancelledJobIsNotChargedThoughItsServerGivesNoExitStatus) {
  FundingRig rig;
  bool is_hidden = false;
  const auto job = rig.submit("nodes=1,walltime=600");
  rig.hide_while(job, is_hidden);
  rig.run(105s);
  is_hidden = true;
  rig.order(job, JobAction::cancel);
  EXPECT_TRUE(rig.gold.charges.empty() && rig.gold.set_aside.empty());
}

TEST(AllocationManager, AChargeThatWaitsForMinutesInsideItIsMadeOnceAndCostsNoJobItsPlace) {
  FundingRig rig{"JFACTION=CANCEL"};
  std::vector<AmCall> stuck;
  bool is_locked = true;
  const auto first = rig.submit("nodes=1:ppn=4,walltime=60");
  const auto second = rig.submit("nodes=1:ppn=4,walltime=60");
  rig.allocation_manager = [&](const AmCall& call) {
    const auto* sending = std::get_if<SendTransaction>(&call);
    if (sending == nullptr || sending->only_check || sending->transaction.bill.job != first || !is_locked)
      return perform(rig.gold, call);
    stuck.push_back(call);
    return AmOutcome{.fault = "no answer in time"};
  };
  rig.run(9min);
  EXPECT_EQ(rig.gold.charges.count(second), 1U);
  is_locked = false;
  for (const auto& call : stuck) rig.gold.post(std::get<SendTransaction>(call).transaction);
  rig.run(20min);
  EXPECT_EQ(rig.gold.charges.count(first), 1U);
  EXPECT_TRUE(rig.stored.funds.outbox.empty());
}

TEST(AllocationManager, AfterAnOutageJobsStartInOrderAndOnlyThoseThatStartAreAskedFor) {
  for (const bool restarts : {false, true}) {
    FundingRig rig{"JFACTION=DEFER"};
    rig.is_down = true;
    std::vector<std::string> jobs;
    while (jobs.size() < 12) jobs.push_back(rig.submit("nodes=1:ppn=2,walltime=3600"));
    rig.run(10min);
    if (restarts) rig.restart();
    rig.is_down = false;
    rig.run(6min);
    for (const auto& job : jobs)
      EXPECT_EQ(rig.job(job).state == JobState::running, job == jobs[0] || job == jobs[1]) << job << restarts;
    EXPECT_LE(rig.gold.reserves, 3);
  }
}

TEST(AllocationManager, ManyLikeJobsOnAnEmptyAccountCostFewRequestsAndTheFirstGetsADeposit) {
  FundingRig rig;
  std::vector<std::string> jobs;
  while (jobs.size() < 100) jobs.push_back(rig.submit("nodes=1,walltime=3600", "Account_Name=poor"));
  rig.run(30min);
  const auto reserves = rig.gold.reserves;
  const auto reads = rig.count<PollCluster>();
  rig.run(10min);
  EXPECT_LT(rig.gold.reserves - reserves, 30);
  EXPECT_LT(rig.count<PollCluster>() - reads, 90);
  rig.gold.balances["poor"] = 3600;
  rig.run(6min);
  EXPECT_EQ(std::ranges::count(jobs, JobState::running, [&](const auto& job) { return rig.job(job).state; }), 1);
}

TEST(AllocationManager, AReleaseThatAStartWaitsForGoesAheadOfABacklog) {
  Funds funds;
  for (const int number : {1, 2, 3}) funds.outbox[number].bill.job = std::to_string(number);
  AmRequestQueue am_queue;
  am_queue.add({.id = "3", .bill = {.job = "3"}});
  EXPECT_EQ(std::get<SendTransaction>(am_queue.next(funds, {}).value()).number, 3);
}

TEST(AllocationManager, AJobPreemptsNobodyBeforeItHasItsFunds) {
  FundingRig rig{
      "\nQOSWEIGHT 1\nQOSCFG[hi] QFLAGS=PREEMPTOR PRIORITY=1000\nQOSCFG[DEFAULT] QFLAGS=PREEMPTEE\n"
      "SYSCFG[x] QLIST=hi"};
  const auto victim = rig.submit("nodes=1:ppn=4,walltime=7200");
  rig.run(1min);
  const auto preemptor = rig.submit("nodes=1:ppn=4,walltime=600,qos=hi", "Account_Name=poor");
  rig.run(5min);
  EXPECT_EQ(rig.count<ActOnJob>(), 0);
  rig.gold.balances["poor"] = 1e6;
  rig.run(6min);
  EXPECT_EQ(rig.job(preemptor).state, JobState::running);
  EXPECT_EQ(rig.job(victim).state, JobState::queued);
}

}  // namespace
}  // namespace lanai::test

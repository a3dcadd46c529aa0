// What the loop must neither lose nor count twice.
#include "support/api_rig.hpp"
#include "support/fake_allocation_manager.hpp"

namespace lanai::test {
namespace {

struct AlteredRig : ApiRig {
  explicit AlteredRig(const std::string& policy = "")
      : ApiRig{"RMPOLLINTERVAL 10\nFSPOLICY DEDICATEDPS\nAMCFG[b] TYPE=FILE\n" + policy} {
    allocation_manager = [this](const AmCall& call) { return perform(gold, call); };
    answer = [this](const RmCall& call) {
      auto outcome = perform(cluster, call);
      auto& read = outcome.poll.cluster;
      if (!read) return outcome;
      Snapshot::Jobs jobs;
      for (const auto& listed : read->jobs()) {
        if (auto job = *listed; alter(job)) jobs.push_back(std::make_shared<const Job>(std::move(job)));
      }
      read = read->with_jobs(std::move(jobs));
      return outcome;
    };
  }
  [[nodiscard]] double charged() { return 1e9 - gold.balances["usual"]; }

  FakeAllocationManager gold;
  std::function<bool(Job&)> alter = [](Job&) { return true; };  // false leaves the job out of the list
};

TEST(RenamedJobs, KeepTheirHoldsAndTheirRunsWhenTheServersSuffixChanges) {
  AlteredRig rig;
  std::string suffix = ".head";
  rig.submit("nodes=1:ppn=2,walltime=600");
  rig.run(1s);
  rig.alter = [&](Job& job) { return !job.id.append(suffix).empty(); };
  rig.submit("nodes=1:ppn=4,walltime=60");
  rig.run(20s);
  rig.change_holds("2", false, {.system = true});
  suffix = ".head.example.org";
  rig.restart();
  rig.run(20min);
  EXPECT_EQ(rig.count<StartJob>(), 1);
  EXPECT_THAT(rig.detail("2").holds, ElementsAre("system"));
  EXPECT_EQ(rig.stored.job_statistics.at(whole_system).jobs, 1);
  EXPECT_EQ(rig.charged(), 1200);
}

TEST(MissingJob, ThatIsLeftOutOfOneListIsCountedAndChargedOnce) {
  for (const int omitted_read : {0, 3}) {
    AlteredRig rig;
    int reads = 0;
    rig.alter = [&](const Job& job) { return job.state != JobState::running || reads++ != omitted_read; };
    rig.submit("nodes=1:ppn=2,walltime=600");
    rig.run(12min);
    EXPECT_EQ(rig.stored.job_statistics.at(whole_system).jobs, 1);
    EXPECT_EQ(rig.gold.charges.size(), 1U);
    EXPECT_EQ(rig.charged(), 1200);
  }
}

TEST(MissingJob, ThatComesBackMuchLaterIsStillOneJobAndPaysOnlyTheRest) {
  AlteredRig rig;
  rig.alter = [&](Job&) { return rig.elapsed < 2min || rig.elapsed > 5min; };
  rig.submit("nodes=1:ppn=2,walltime=600");
  rig.run(12min);
  EXPECT_EQ(rig.stored.job_statistics.at(whole_system).jobs, 1);
  EXPECT_EQ(rig.stored.job_statistics.at(whole_system).dedicated, 1200);
  EXPECT_EQ(rig.charged(), 1200);
}

TEST(Downtime, InWhichTheClockWasSetForwardCancelsNoJobAndIsNotCharged) {
  AlteredRig rig;
  rig.alter = [](Job& job) { return !(job.walltime_used = std::nullopt); };
  rig.submit("nodes=1:ppn=2,walltime=600");
  rig.run(1min);
  rig.wall_offset = std::chrono::days{365};
  rig.restart();
  rig.run(5min);
  EXPECT_EQ(rig.count<ActOnJob>(), 0);
  rig.alter = [](Job&) { return false; };
  rig.run(1min);
  EXPECT_THAT(rig.charged(), AllOf(testing::Gt(600), testing::Le(1200)));
}

TEST(DefaultChargePolicy, ChargesARunThatItsOwnerEndsAndNotOneThatANodeOrAnAdministratorEnds) {
  const auto is_charged = [](const std::string& canceller, std::int64_t status) {
    AlteredRig rig;
    rig.alter = [&](Job& job) { return job.state != JobState::finished || (job.exit_status = status); };
    const auto id = rig.submit("nodes=1,walltime=600");
    rig.run(1min);
    canceller.empty() ? void(rig.cluster.act(rig.job(id), JobAction::cancel, ""))
                      : void(rig.post(canceller, "/v1/cancellations", R"({"jobs":["1"]})"));
    rig.run(1min);
    return rig.charged() > 0;
  };
  EXPECT_TRUE(is_charged("", 271)) << "qdel";
  EXPECT_TRUE(is_charged("alice", 271));
  EXPECT_TRUE(is_charged("", -10)) << "over its memory";
  EXPECT_FALSE(is_charged("boss", 271));
  EXPECT_FALSE(is_charged("", -4));
}

TEST(SlowCharge, IsNotSentAgainWhileItMayStillBeUnderWay) {
  AlteredRig rig;
  rig.gold.under_way.insert(rig.submit("nodes=1,walltime=60"));
  rig.run(3h);
  EXPECT_EQ(rig.charged(), 0);
  rig.gold.under_way.clear();
  rig.run(11min);
  EXPECT_EQ(rig.charged(), 60);
}

TEST(RunningPreemptee, DoesNotBecomeSafeWhenItIsAlteredNotToBeRerunnable) {
  AlteredRig rig{
      "QOSWEIGHT 1\nSYSCFG[x] QLIST=hi:lo\nQOSCFG[hi] QFLAGS=PREEMPTOR PRIORITY=9\nQOSCFG[lo] QFLAGS=PREEMPTEE"};
  rig.submit("nodes=1:ppn=4,walltime=3600", "x=QOS:lo");
  rig.run(1min);
  rig.alter = [](Job& job) { return !(job.rerunnable = false); };
  const auto preemptor = rig.submit("nodes=1,walltime=600", "x=QOS:hi");
  rig.run(1min);
  EXPECT_EQ(rig.job(preemptor).state, JobState::running);
}

TEST(RunningPreemptee, OverASoftLimitDoesNotBecomeSafeEither) {
  AlteredRig rig{
      "QOSWEIGHT 1\nSYSCFG[x] QLIST=hi:lo\nQOSCFG[hi] QFLAGS=PREEMPTOR PRIORITY=9\n"
      "QOSCFG[lo] QFLAGS=PREEMPTSPV MAXPROC=1,4"};
  const auto victim = rig.submit("nodes=1:ppn=4,walltime=3600", "x=QOS:lo");
  rig.run(1min);
  ASSERT_EQ(rig.job(victim).state, JobState::running);
  rig.alter = [](Job& job) { return !(job.rerunnable = false); };
  const auto preemptor = rig.submit("nodes=1,walltime=600", "x=QOS:hi");
  rig.run(1min);
  EXPECT_EQ(rig.job(preemptor).state, JobState::running);
}

TEST(StoppedScheduler, KeepsAFirmReservationThatComesDue) {
  ApiRig rig{"RESERVATIONPOLICY HIGHEST\nRMPOLLINTERVAL 10"};
  rig.submit("nodes=1:ppn=4,walltime=60");
  const auto promised = rig.submit("nodes=1:ppn=4,walltime=600");
  rig.run(20s);
  rig.post("boss", "/v1/scheduler", R"({"action":"stop"})");
  rig.run(2min);
  rig.submit("nodes=1:ppn=4,walltime=600");
  rig.post("boss", "/v1/priorities", R"({"priority":1000,"relative":false,"jobs":["3"]})");
  rig.post("boss", "/v1/scheduler", R"({"action":"resume"})");
  rig.run(20s);
  EXPECT_EQ(rig.job(promised).state, JobState::running);
}

TEST(StoppedScheduler, StoresNoDeferralButReleasesOneThatItShows) {
  ApiRig rig{"CLASSCFG[batch] MAX.WCLIMIT=60"};
  rig.run(1s);
  rig.post("boss", "/v1/scheduler", R"({"action":"stop"})");
  const auto job = rig.submit("nodes=1,walltime=600");
  rig.run(2min);
  EXPECT_THAT(rig.detail(job).holds, ElementsAre("batch"));
  EXPECT_FALSE(rig.stored.draft(job, rig.job(job).created).held());
  rig.change_holds(job, true);
  EXPECT_THAT(rig.detail(job).holds, IsEmpty());
}

TEST(NodesDown, DeferManyJobsWithOneReport) {
  Rig rig{"RMPOLLINTERVAL 10", 1};
  for (int count = 0; count < 20; ++count) rig.submit("nodes=1");
  rig.answer = [&](const RmCall& call) {
    auto outcome = perform(rig.cluster, call);
    if (auto& read = outcome.poll.cluster) {
      const std::vector<Node> nodes{
          {.name = Name{"node1"}, .state = NodeState::down, .configured = {{resource::procs, 4}}}};
      read = std::make_shared<const Snapshot>(std::make_shared<const NodeList>(nodes), read->queues(), read->jobs());
    }
    return outcome;
  };
  rig.run(1min);
  EXPECT_EQ(rig.log, "job '1' and 19 other jobs are deferred until nodes that are down or offline return\n");
}

TEST(JsonNumbers, AreNotCoerced) {
  ApiRig rig;
  rig.submit("nodes=9");
  rig.run(1s);
  const auto status = [&](std::string_view number) {
    return rig.post("boss", "/v1/priorities", fmt::format(R"({{"priority":{},"relative":true,"jobs":["1"]}})", number))
        .status;
  };
  for (const auto* wrong : {"18446744073709551615", "2.9", "1e30", "true", "\"2\""})
    EXPECT_EQ(status(wrong), Http::bad_request) << wrong;
  for (const auto* right : {"-2", "2", "2.0"}) EXPECT_EQ(status(right), Http::ok) << right;
  EXPECT_EQ(rig.post("boss", "/v1/scheduler", R"({"action":"resume","seconds":2.9})").status, Http::bad_request);
}

}  // namespace
}  // namespace lanai::test

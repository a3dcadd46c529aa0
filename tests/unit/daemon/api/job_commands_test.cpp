// runjob, canceljob, mjobctl, setqos and schedctl, from the API down to the resource manager.
#include "protocol/policy_report.hpp"
#include "support/api_rig.hpp"

namespace lanai::test {
namespace {

// The command's error, or an empty string if it was carried out.
std::string error_in(const ApiResponse& response) {
  if (response.status != Http::ok) return from_json<Failure>(response.text()).error;
  return from_json<Answer<JobCommandReport>>(response.text()).report.jobs.at(0).error;
}

std::string runjob(const ApiRig& rig, const StartRequest& request) {
  return error_in(rig.post("operator", "/v1/starts", to_json(request)));
}

std::string mjobctl(const ApiRig& rig, const std::string& action, const std::string& job) {
  return error_in(rig.post("boss", "/v1/orders", to_json(JobCommandRequest{action, {job}})));
}

void schedctl(const ApiRig& rig, const ControlRequest& request) {
  EXPECT_EQ(rig.post("boss", "/v1/scheduler", to_json(request)).status, Http::ok);
}

TEST(Runjob, GoesAheadOfTheQueueWhileSchedulingIsStopped) {
  ApiRig rig{"USERCFG[alice] MAXJOB=1", 2};
  schedctl(rig, {"stop"});
  const auto first = rig.submit("nodes=1:ppn=4");
  const auto last = rig.submit("nodes=1:ppn=4");
  EXPECT_EQ(runjob(rig, {.job = last, .nodes = "node1"}), "");
  EXPECT_EQ(rig.job(last).allocation.at(0).node.view(), "node1");
  EXPECT_EQ(rig.job(first).state, JobState::queued);
  EXPECT_THAT(runjob(rig, {first}), HasSubstr("rejected by policy: over the limit of 1 job"));
  EXPECT_THAT(runjob(rig, {.job = first, .nodes = "node1", .ignore_reservations = true}), HasSubstr("job cannot run"));
  EXPECT_EQ(runjob(rig, {.job = first, .ignore_policies = true}), "");
  EXPECT_THAT(runjob(rig, {first}), HasSubstr("is in state 'Running'"));
  EXPECT_THAT(rig.log, HasSubstr("operator asked for job 1 to be started on node2, despite policies"));
}

TEST(Runjob, OnlyXTakesWhatIsReservedAndNothingOverfillsANode) {
  ApiRig rig{"", 2};
  rig.submit("nodes=1:ppn=4,walltime=3600");
  rig.submit("nodes=2:ppn=4,walltime=3600");
  const auto lasting = rig.submit("nodes=1:ppn=3,walltime=9000");
  const auto other = rig.submit("nodes=1:ppn=3,walltime=9000");
  rig.run(2s);
  EXPECT_THAT(runjob(rig, {.job = lasting, .ignore_policies = true}), HasSubstr("which runjob -x overrides"));
  EXPECT_EQ(runjob(rig, {.job = lasting, .ignore_reservations = true}), "");
  EXPECT_THAT(runjob(rig, {.job = other, .ignore_reservations = true}), HasSubstr("3 needed  1 available"));
}

TEST(Runjob, NeverStartsAHeldJob) {
  ApiRig rig;
  schedctl(rig, {"stop"});
  const auto ours = rig.submit("nodes=1");
  const auto theirs = rig.submit("nodes=1", "job_state=H Hold_Types=u");
  EXPECT_EQ(mjobctl(rig, "hold", ours), "");
  EXPECT_THAT(runjob(rig, {.job = ours, .ignore_reservations = true}), HasSubstr("system hold"));
  EXPECT_THAT(runjob(rig, {.job = theirs, .ignore_reservations = true}), HasSubstr("'Hold'"));
  EXPECT_EQ(rig.count<StartJob>(), 0);
}

TEST(Runjob, HasTheNodesReadAfresh) {
  ApiRig rig{"NODEPOLLFREQUENCY 100"};
  const auto job = rig.submit("nodes=1:ppn=9");
  rig.run(5s);
  rig.calls.clear();
  EXPECT_THAT(runjob(rig, {job}), HasSubstr("job cannot run"));
  EXPECT_TRUE(std::get<PollCluster>(rig.calls.at(0)).nodes_too);
}

TEST(Mjobctl, ResumesOnlyOneOfTwoJobsThatNeedTheSameProcessors) {
  ApiRig rig;
  for (int count = 0; count < 2; ++count) {
    const auto job = rig.submit("nodes=1:ppn=4,walltime=9000");
    rig.run(2min);
    EXPECT_EQ(mjobctl(rig, "suspend", job), "");
  }
  EXPECT_THAT(rig.post("boss", "/v1/orders", to_json(JobCommandRequest{"resume", {"1", "2"}})).text(),
              HasSubstr("are in use"));
  EXPECT_EQ(std::pair(rig.job("1").state, rig.job("2").state), std::pair(JobState::running, JobState::suspended));
}

TEST(Mjobctl, AJobThatItSuspendsWaitsForItsCommandAndForRoom) {
  ApiRig rig;
  const auto job = rig.submit("nodes=1:ppn=4,walltime=9000");
  rig.run(2s);
  EXPECT_EQ(mjobctl(rig, "suspend", job), "");
  rig.run(5min);
  EXPECT_THAT(rig.detail(job).why, AllOf(HasSubstr("It is suspended"), HasSubstr("at the request of boss")));
  const auto other = rig.submit("nodes=1,walltime=9000");
  rig.run(2min);
  EXPECT_THAT(mjobctl(rig, "resume", job), HasSubstr("processors on node1 are in use"));
  EXPECT_EQ(mjobctl(rig, "cancel", other), "");
  EXPECT_EQ(mjobctl(rig, "resume", job), "");
  EXPECT_EQ(rig.job(job).state, JobState::running);
}

TEST(Canceljob, ReportsWhatTheServerSaidOrThatNothingIsKnown) {
  ApiRig rig;
  const auto job = rig.submit("nodes=1");
  rig.run(2s);
  const auto cancel = [&] { return error_in(rig.post("alice", "/v1/cancellations", to_json(CancelRequest{{job}}))); };
  RmOutcome outcome{.refusal = Refusal{.message = "Unauthorized Request"}};
  rig.answer = [&](const RmCall& call) {
    return std::holds_alternative<ActOnJob>(call) ? outcome : perform(rig.cluster, call);
  };
  EXPECT_EQ(cancel(), "the resource manager refused: Unauthorized Request");
  outcome = {.fault = "no answer in time"};
  EXPECT_THAT(cancel(), HasSubstr("not known whether the request took effect"));
  EXPECT_THAT(cancel(), HasSubstr("nothing was sent, as the resource manager fails"));
  rig.run(1min);
  rig.disk_full = true;
  EXPECT_THAT(cancel(), HasSubstr("could not be saved"));
  EXPECT_EQ(rig.count<ActOnJob>(), 2);
}

TEST(Canceljob, TakesNoPatternAndCancelsTheJobsThatItFinds) {
  ApiRig rig;
  for (int count = 0; count < 12; ++count) rig.submit("nodes=1,walltime=9000");
  rig.run(2s);
  const auto cancel = [&](std::vector<std::string> jobs) {
    return rig.post("alice", "/v1/cancellations", to_json(CancelRequest{std::move(jobs)})).text();
  };
  for (const auto* slip : {"1[0-2]", ".2", ".*", "(", "7[]"}) EXPECT_THAT(cancel({slip}), HasSubstr("cannot locate"));
  EXPECT_THAT(cancel({"98", "99"}), AllOf(HasSubstr("locate job '98'"), HasSubstr("locate job '99'")));
  EXPECT_EQ(rig.count<ActOnJob>(), 0);
  EXPECT_THAT(cancel({"3,99", "4"}), HasSubstr("cannot locate job '99'"));
  EXPECT_EQ(rig.count<ActOnJob>(), 2);
}

TEST(Changeparam, CannotLockItsCallerOut) {
  const ApiRig rig;
  for (const auto* line : {"ADMIN1 other", "ADMINHOSTS 192.0.2.1"})
    EXPECT_THAT(error_in(rig.post("boss", "/v1/settings", to_json(SettingRequest{line}))), HasSubstr("could not undo"));
}

TEST(Showbf, RefusesAClassOrQosThatNoSuchJobCouldHave) {
  ApiRig rig{"QOSCFG[hi] PRIORITY=1\nUSERCFG[bob] QLIST=hi"};
  rig.run(1s);
  const auto showbf = [&](const char* user, const char* kind, const char* name) {
    return rig.get(user, "/v1/backfill", {{"user", user}, {kind, name}}).text();
  };
  EXPECT_THAT(showbf("bob", "qos", "hi"), HasSubstr(R"("procs":4)"));
  EXPECT_THAT(showbf("alice", "qos", "hi"), HasSubstr("QOS hi is not open"));
  EXPECT_THAT(showbf("alice", "qos", "nosuch"), HasSubstr("cannot locate QOS"));
  EXPECT_THAT(showbf("alice", "class", "nosuch"), HasSubstr("cannot locate class"));
}

TEST(Canceljob, SendsNothingInTestMode) {
  ApiRig rig{"SERVERMODE TEST"};
  rig.run(1s);
  EXPECT_THAT(mjobctl(rig, "cancel", rig.submit("nodes=1")), HasSubstr("TEST mode"));
  EXPECT_EQ(rig.count<ActOnJob>(), 0);
}

TEST(Canceljob, OfAWholeArrayStartsOtherJobsMeanwhileButNoneOfItsOwn) {
  ApiRig rig;
  for (int count = 0; count < 100; ++count) rig.submit(count == 0 ? "nodes=1:ppn=4" : "nodes=1:ppn=3");
  rig.run(2s);
  rig.answer = [&](const RmCall& call) {
    if (std::holds_alternative<ActOnJob>(call)) rig.elapsed += 200ms;
    return perform(rig.cluster, call);
  };
  std::vector<std::string> errors;
  for (const auto& job : rig.publisher.get().view->cluster().jobs())
    rig.loop->submit(
        {job, JobAction::cancel}, [&](const JobCommandResult& result) { errors.push_back(result.error); }, rig.now());
  const auto other = rig.submit("nodes=1");
  rig.run(3s);
  EXPECT_EQ(rig.job(other).state, JobState::running);
  EXPECT_EQ(rig.count<StartJob>(), 2);
  rig.run(30s);
  ASSERT_EQ(errors.size(), 100U);
  EXPECT_EQ(std::ranges::count(errors, ""), rig.count<ActOnJob>());
  EXPECT_THAT(errors.back(), HasSubstr("nothing was sent"));
}

TEST(Setqos, OwnersKeepToTheirListsAndToWaitingJobsAndTheChoiceSurvivesACrash) {
  ApiRig rig{"QOSWEIGHT 1\nQOSCFG[hi] PRIORITY=1000\nQOSCFG[low] PRIORITY=10\nUSERCFG[alice] QLIST=low"};
  const auto running = rig.submit("nodes=1:ppn=4");
  const auto waiting = rig.submit("nodes=1");
  rig.run(100ms);
  const auto setqos = [&](const char* user, const char* qos, const std::string& job) {
    return rig.post(user, "/v1/qos", to_json(QosRequest{qos, {job}})).text();
  };
  EXPECT_THAT(setqos("alice", "hi", waiting), HasSubstr("does not have access to QOS hi (QOSList: DEFAULT:low)"));
  EXPECT_THAT(setqos("alice", "low", running), HasSubstr("has started"));
  EXPECT_THAT(setqos("boss", "nosuch", waiting), HasSubstr("invalid QOS"));
  setqos("alice", "low", waiting);
  EXPECT_EQ(rig.detail(waiting).qos, "low");
  setqos("operator", "hi", waiting);
  rig.restart();
  rig.run(2s);
  EXPECT_EQ(std::pair(rig.detail(waiting).qos, rig.detail(waiting).priority),
            (std::pair<std::string, std::int64_t>{"hi", 1000}));
}

TEST(Schedctl, AStopOutlastsARestartAndIsEveryJobsReason) {
  ApiRig rig;
  schedctl(rig, {"stop"});
  const auto job = rig.submit("nodes=1");
  rig.restart();
  rig.run(10min);
  EXPECT_THAT(rig.detail(job).why, HasSubstr("No job starts while scheduling is stopped"));
  EXPECT_THAT(rig.get("eve", "/v1/jobs").text(), HasSubstr("scheduling was stopped by boss"));
  schedctl(rig, {.action = "resume", .seconds = 20});
  rig.run(18s);
  EXPECT_EQ(rig.job(job).state, JobState::queued);
  rig.run(4s);
  EXPECT_EQ(rig.job(job).state, JobState::running);
}

TEST(Schedctl, StepsOneIteration) {
  ApiRig rig;
  schedctl(rig, {"stop"});
  const auto first = rig.submit("nodes=1");
  schedctl(rig, {.action = "stop", .iterations = 1});
  const auto second = rig.submit("nodes=1");
  rig.run(10min);
  EXPECT_EQ(std::pair(rig.job(first).state, rig.job(second).state), std::pair(JobState::running, JobState::queued));
}

TEST(Statistics, CountEachEndedJobOnceUntilTheyAreReset) {
  ApiRig rig;
  rig.submit("nodes=1:ppn=4,walltime=600");
  rig.submit("nodes=1:ppn=2,walltime=300", "euser=bob");
  rig.run(12min);
  rig.restart();
  rig.run(20min);
  const auto report = rig.report<StatisticsReport>("/v1/statistics", {{"kind", "user"}, {"name", "bob"}});
  EXPECT_EQ(std::pair(report.all.jobs, report.all.dedicated), (std::pair<std::int64_t, double>{2, 3000}));
  EXPECT_NEAR(report.credentials.at(0).longest_wait, 600, 60);
  schedctl(rig, {"reset-statistics"});
  EXPECT_EQ(rig.report<StatisticsReport>("/v1/statistics").all.jobs, 0);
  EXPECT_THAT(rig.stored.job_statistics, IsEmpty());
}

}  // namespace
}  // namespace lanai::test

#include "sched/policy/grants.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

TEST(Priority, IsAPointAMinuteAndTiesGoBySubmission) {
  auto site = Site{}.nodes(1, "np=1");
  const auto older = site.submit("nodes=1");
  site.advance(30s);
  const auto newer = site.submit("nodes=1");
  site.advance(10min);
  EXPECT_THAT(site.pass(), ElementsAre(older));
  EXPECT_EQ(site.report(older).priority, 10);
  EXPECT_EQ(site.report(newer).priority, 10);
}

TEST(Priority, FollowsWeightsCapsAndTheFloor) {
  for (const auto& [config, priority] : {std::pair{"QUEUETIMEWEIGHT 3\nSERVICEWEIGHT 2", 60},
                                         {"QUEUETIMEWEIGHT 3\nQUEUETIMECAP 4", 12},
                                         {"SERVICEWCAP 7\nSERVICEWEIGHT 2", 14},
                                         {"QUEUETIMEWEIGHT -2", 1},
                                         {"QUEUETIMEWEIGHT -2\nENABLENEGJOBPRIORITY TRUE", -20},
                                         {"QUEUETIMEWEIGHT 999999999", 1'000'000'000}}) {
    auto site = Site{config}.nodes(1);
    const auto job = site.submit("nodes=1");
    site.advance(10min);
    site.pass();
    EXPECT_EQ(site.report(job).priority, priority) << config;
  }
}

TEST(Priority, ANegativePriorityBlocksTheJobIfConfigured) {
  auto site = Site{"QUEUETIMEWEIGHT -2\nREJECTNEGPRIOJOBS TRUE"}.nodes(1);
  const auto job = site.submit("nodes=1");
  site.advance(1min);
  EXPECT_THAT(site.pass(), IsEmpty());
  EXPECT_THAT(site.why(job), HasSubstr("maui.cfg:2: REJECTNEGPRIOJOBS TRUE"));
}

TEST(EligibleTime, PausesButIsNeverErased) {
  for (const auto& [policy, limited, held] :
       {std::tuple{"ALWAYS", 30, 30}, {"QUEUEPOLICY", 20, 30}, {"FULLPOLICY", 20, 20}}) {
    const auto accrual = std::string{"JOBPRIOACCRUALPOLICY "} + policy;
    auto site = Site{accrual}.nodes(1);
    site.running("node1/0-3", 9h);
    const auto over_limit = site.submit("nodes=1");
    const auto on_hold = site.submit("nodes=1", 1h, "euser=bob");
    site.advance(10min);
    site.reconfigure(accrual + "\nUSERCFG[alice] MAXJOB=1");
    site.sethold(on_hold, {.user = true});
    site.pass();
    site.advance(10min);
    site.reconfigure(accrual);
    site.releasehold(on_hold);
    site.pass();
    site.advance(10min);
    site.pass();
    EXPECT_EQ(site.report(over_limit).priority, limited) << policy;
    EXPECT_EQ(site.report(on_hold).priority, held) << policy;
  }
}

TEST(EligibleTime, DoesNotAccrueForAJobHeldBeforeLanaiFirstSawIt) {
  auto site = Site{}.nodes(1);
  const auto job = site.submit("nodes=1", 1h, "job_state=H Hold_Types=u");
  site.advance(720h);
  site.pass();
  site.job(job).state = JobState::queued;
  site.pass();
  EXPECT_EQ(site.report(job).eligible, 0);
}

TEST(Limits, BlockAJobWithoutDeferringItOrBlockingOthers) {
  for (const auto* limit : {"USERCFG[alice] MAXJOB=1", "USERCFG[DEFAULT] MAXPROC=3", "GROUPCFG[staff] MAXJOB=1",
                            "ACCOUNTCFG[chem] MAXPROC=2", "CLASSCFG[batch] MAXJOB=1", "CLASSCFG[batch] MAXJOBPERUSER=1",
                            "CLASSCFG[batch] MAXPROC[USER]=2", "USERCFG[alice] QDEF=low\nQOSCFG[low] MAXJOB=1"}) {
    auto site = Site{std::string{"BACKFILLPOLICY NONE\n"} + limit}.nodes(2);
    const auto first = site.submit("nodes=1:ppn=2", 1h, "Account_Name=chem");
    const auto second = site.submit("nodes=1:ppn=2", 1h, "Account_Name=chem");
    const auto other = site.submit("nodes=1", 1h, "euser=bob egroup=guests queue=other");
    EXPECT_THAT(site.pass(), ElementsAre(first, other)) << limit;
    EXPECT_EQ(site.state(second), "blocked") << limit;
    EXPECT_EQ(site.report(second).reason, std::nullopt) << limit;
  }
}

TEST(Limits, OfTheQueueAndMauiCfgBothApplyAndCountAJobOnce) {
  auto site = Site{"CLASSCFG[batch] MAXJOB=4"}.nodes(2).queue("batch", "max_running=3 max_user_run=2");
  for (const auto* user : {"alice", "alice", "alice", "bob", "bob"})
    site.submit("nodes=1", 1h, std::string{"euser="} + user);
  EXPECT_THAT(site.pass(), ElementsAre("1", "2", "4"));
  EXPECT_THAT(site.why("5"), HasSubstr("PBS queue batch max_running = 3"));
}

TEST(Limits, JobsAboveASoftLimitStartLast) {
  auto site = Site{"USERCFG[alice] MAXJOB=1,3"}.nodes(1, "np=3");
  for (const auto* user : {"alice", "alice", "alice", "bob"}) site.submit("nodes=1", 1h, std::string{"euser="} + user);
  EXPECT_THAT(site.pass(), ElementsAre("1", "4", "2"));
  EXPECT_EQ(site.state("3"), "idle");
}

TEST(Limits, ThirtyThousandJobsOfOneUserDoNotBlockAnotherUser) {
  auto site = Site{"USERCFG[alice] MAXJOB=4"}.nodes(4, "np=8");
  for (int count = 0; count < 30'000; ++count) site.submit("nodes=1");
  const auto other = site.submit("nodes=1", 1h, "euser=bob");
  EXPECT_THAT(site.pass(), ElementsAre("1", "2", "3", "4", other));
  EXPECT_EQ(site.state("30000"), "blocked");
}

TEST(Qos, ListsAddUpUnlessOneIsACeilingOrStandsAlone) {
  const auto granted = [](const std::string& lists, std::string_view asked) {
    const Credentials job{.user = Name{"alice"}, .group = Name{"staff"}, .qos = Name{asked}};
    return grant(*config_of(lists), job).qos.str();
  };
  EXPECT_EQ(granted("USERCFG[alice] QLIST=a\nGROUPCFG[staff] QLIST=b:c", "c"), "c");
  EXPECT_EQ(granted("USERCFG[alice] QLIST=a\nGROUPCFG[staff] QLIST=b:c&", "a"), "DEFAULT");
  EXPECT_EQ(granted("USERCFG[alice] QLIST=a:b&\nGROUPCFG[staff] QLIST=b:c&", "c"), "DEFAULT");
  EXPECT_EQ(granted("USERCFG[alice] QLIST=a^\nSYSCFG QLIST=b", "b"), "DEFAULT");
  EXPECT_EQ(granted("GROUPCFG[staff] QDEF=g\nUSERCFG[DEFAULT] QDEF=u", ""), "u");
  EXPECT_EQ(granted("SYSCFG[base] QDEF=s", ""), "s");
}

TEST(Holds, AddUpAndAreReleasedOneByOne) {
  auto site = Site{}.nodes(1);
  const auto job = site.submit("nodes=1");
  site.sethold(job, {.user = true});
  site.sethold(job, {.system = true, .batch = true});
  site.releasehold(job, {.system = true});
  EXPECT_THAT(site.pass(), IsEmpty());
  EXPECT_THAT(site.report(job).holds, ElementsAre("batch", "user"));
  site.releasehold(job);
  EXPECT_THAT(site.pass(), ElementsAre(job));
}

TEST(Holds, SurviveAJobsAbsenceButNotTheReuseOfItsId) {
  auto site = Site{"CHECKPOINTEXPIRATIONTIME 100"}.nodes(1);
  const auto job = site.submit("nodes=1");
  site.sethold(job, {.user = true});
  site.job(job).id = "away";
  site.job("away").state = JobState::finished;
  site.pass();
  site.job("away").state = JobState::queued;
  site.job("away").id = job;
  EXPECT_THAT(site.pass(), IsEmpty());
  site.job(job).created += 1s;
  EXPECT_THAT(site.pass(), ElementsAre(job));
}

TEST(Holds, OfJobsThatAreGoneAreForgottenInTheEnd) {
  auto site = Site{"CHECKPOINTEXPIRATIONTIME 100"}.nodes(1);
  site.sethold(site.submit("nodes=1"), {.user = true});
  site.remove("1");
  site.pass();
  EXPECT_EQ(site.state().jobs.size(), 1U);
  site.advance(100s);
  site.pass();
  EXPECT_THAT(site.state().jobs, IsEmpty());
}

TEST(Eligibility, OnlyJobsThatTheServerOffersStart) {
  auto site = Site{}.nodes(4).queue("stopped", "started=False");
  const auto first = site.running("node1/0", 1h);
  for (const auto* attributes : {"job_state=H Hold_Types=u", "Hold_Types=s", "job_state=W", "job_state=T",
                                 "queue_type=R", "queue=stopped", "depend=afterok:1", "Resource_List.mem=lots"}) {
    site.submit("nodes=1", 1h, attributes);
  }
  const auto good = site.submit("nodes=1", 1h, "depend=after:1,afterok:999");
  EXPECT_THAT(site.pass(), ElementsAre(good));
  EXPECT_EQ(site.report("9").reason, "InvalidRequest");
  site.finish(first);
  site.job("2").state = JobState::queued;
  EXPECT_THAT(site.pass(), ElementsAre("2", "8"));
}

}  // namespace
}  // namespace lanai::test

// Public complaints about Maui and Moab, each as a small scenario that expects the right behaviour.
#include <fmt/core.h>

#include "explain/reports/reporter.hpp"
#include "support/rig.hpp"
#include "torque/slots.hpp"

namespace lanai::test {
namespace {

const Refusal server_says_no{Refusal::Blame::server, "rc: 15041, msg: 'Execution server rejected request'"};
constexpr std::string_view scavenging =
    "QOSWEIGHT 1\nQOSCFG[hi] QFLAGS=PREEMPTOR PRIORITY=1000\nQOSCFG[lo] QFLAGS=PREEMPTEE\nSYSCFG[x] QLIST=hi:lo\n";

JobDetail detail_of(const Rig& rig, const std::string& id) {
  const auto view = rig.publisher.get().view;
  return Reporter{*view}.detail(view->cluster().find_job(id).value(), false);
}

template <typename Kind>
void refuse_while(Rig& rig, const bool& refusing) {
  rig.answer = [&](const RmCall& call) {
    return refusing && std::holds_alternative<Kind>(call) ? RmOutcome{.refusal = server_says_no}
                                                          : perform(rig.cluster, call);
  };
}

TEST(Complaint, ABurstOfSubmissionsOverflowedTheJobTable) {
  Rig rig{"", 8};
  std::string last;
  for (int count = 0; count < 30'000; ++count) last = rig.submit("nodes=1");
  rig.run(500ms);
  EXPECT_EQ(rig.count<StartJob>(), 32);
  EXPECT_EQ(rig.publisher.get().view->plan().queue.size(), 30'000U);
  EXPECT_EQ(detail_of(rig, last).state, "idle");
}

TEST(Complaint, EachNewJobWasDeferredForAMinute) {
  auto site = Site{"DEFERTIME 00:01:00"}.nodes(1);
  const auto job = site.submit("nodes=1");
  site.advance(10min);
  site.pass_refusing(server_says_no);
  site.pass();
  EXPECT_THAT(site.why(job), HasSubstr("Execution server rejected request"));
  site.advance(5s);
  EXPECT_THAT(site.pass(), ElementsAre(job));
  EXPECT_EQ(site.report(job).eligible, 605);
}

TEST(Complaint, NewerJobsOvertookThoseDeferredByAPassingFault) {
  Rig rig{"", 1};
  bool refusing = true;
  refuse_while<StartJob>(rig, refusing);
  for (int count = 0; count < 20; ++count) rig.submit("nodes=1,walltime=600");
  rig.run(1min);
  refusing = false;
  rig.run(1s);
  for (int count = 0; count < 5; ++count) rig.submit("nodes=1,walltime=600");
  rig.loop->wake(rig.now());
  rig.run(5s);
  for (const auto* id : {"1", "2", "3", "4"}) EXPECT_EQ(rig.job(id).state, JobState::running) << id;
}

TEST(Complaint, AJobStayedDeferredAfterItsNodeCameBack) {
  auto site = Site{}.nodes(1).nodes(1, "np=4 state=down");
  const auto job = site.submit("nodes=2:ppn=4");
  site.pass();
  EXPECT_EQ(site.state(job), "deferred");
  site.advance(5min);
  site.node("node2").state = NodeState::up;
  EXPECT_THAT(site.pass(), ElementsAre(job));
}

TEST(Complaint, ProcsWasNeverPlacedOrFailedAsAnUnknownAttribute) {
  for (const auto& [nodes, resources, hosts] :
       {std::tuple{2, "procs=6", "node2:ppn=4+node1:ppn=2"}, {4, "procs=10", "node4:ppn=4+node3:ppn=4+node2:ppn=2"}}) {
    auto site = Site{}.nodes(nodes);
    const auto job = site.submit(resources);
    site.pass();
    EXPECT_EQ(torque::host_list(site.job(job), site.job(job).allocation, site.view().cluster().nodes()), hosts);
  }
}

TEST(Complaint, ARangeOfSlotsCountedAsOne) {
  for (const auto* slots : {"node1/0-3", "node1/0+node1/1+node1/2+node1/3"}) {
    auto site = Site{}.nodes(1, "np=8");
    site.running(slots, 1h);
    site.submit("nodes=1:ppn=6");
    EXPECT_THAT(site.pass(), IsEmpty()) << slots;
  }
}

TEST(Complaint, AJobOf25CoresWasShownAsUsingOne) {
  auto site = Site{"FSPOLICY DEDICATEDPS\nUSERCFG[alice] MAXPROC=25"}.nodes(1, "np=48");
  site.running("node1/0-24", 1h, "Resource_List.nodes=1:ppn=25");
  const auto next = site.submit("nodes=1");
  site.advance(10s);
  site.pass();
  EXPECT_EQ(Reporter{site.view()}.queue({}).procs_active, 25);
  EXPECT_THAT(site.why(next), HasSubstr("With 25 processors in use"));
  EXPECT_EQ(site.state().accounts.usage.at(whole_system).at(0).amount, 250);
}

TEST(Complaint, ABatchHoldWasInvisibleInQstatAndCameBackAfterItsRelease) {
  Rig rig{"DEFERCOUNT 2\nDEFERTIME 10", 1};
  const bool refusing = true;
  refuse_while<StartJob>(rig, refusing);
  const auto job = rig.submit("nodes=1:ppn=4");
  rig.run(2min);
  EXPECT_THAT(detail_of(rig, job).holds, ElementsAre("batch"));
  EXPECT_THAT((std::array{detail_of(rig, job).why, rig.job(job).comment}),
              testing::Each(HasSubstr("Execution server rejected request")));
  rig.change_holds(job, true);
  rig.run(2s);
  EXPECT_THAT(detail_of(rig, job).holds, ElementsAre("defer"));
}

TEST(Complaint, JobsReleasedInPbsStayedHeld) {
  auto site = Site{}.nodes(1, "np=500");
  std::vector<std::string> jobs(500);
  for (auto& job : jobs) job = site.submit("nodes=1", 1h, "job_state=H Hold_Types=u");
  EXPECT_THAT(site.pass(), IsEmpty());
  for (const auto& job : jobs) site.job(job).state = JobState::queued;
  EXPECT_EQ(site.pass(), jobs);
}

TEST(Complaint, TheRestOfAnArrayStayedHeldWithoutAReason) {
  auto site = Site{}.nodes(1);
  const auto member = site.submit("nodes=1", 1h, "job_state=H Hold_Types=l");
  site.pass();
  EXPECT_THAT(site.why(member),
              HasSubstr("PBS holds it under its array's slot limit, until another job of the array ends"));
  site.job(member).state = JobState::queued;
  EXPECT_THAT(site.pass(), ElementsAre(member));
}

TEST(Complaint, TheIdleJobLimitBlockedARunnableJobWithoutSayingSo) {
  auto site = Site{"USERCFG[DEFAULT] MAXIJOB=2"}.nodes(1);
  site.running("node1/0-1", 9h, "euser=bob");
  site.submit("nodes=1:ppn=4", 1h, "queue=long");
  site.submit("nodes=1:ppn=4", 1h, "queue=long");
  const auto job = site.submit("nodes=1");
  EXPECT_THAT(site.pass(), IsEmpty());
  EXPECT_EQ(site.state(job), "blocked");
  EXPECT_THAT(site.why(job), HasSubstr("limit of 2 jobs in the queue (maui.cfg:1: USERCFG[DEFAULT] MAXIJOB=2). The "
                                       "limit is used up by jobs 2 and 3."));
}

TEST(Complaint, TheStartOfAWholeNodeJobKeptReceding) {
  for (const bool highest : {true, false}) {
    auto site = Site{fmt::format("USERWEIGHT 1\nUSERCFG[bob] PRIORITY=9999\nRESERVATIONPOLICY {}",
                                 highest ? "HIGHEST" : "CURRENTHIGHEST")}
                    .nodes(2, "np=32 status=physmem=128gb");
    site.running("node1/0+node2/0", 9h);
    const auto job = site.submit("nodes=1:ppn=32,mem=96gb");
    site.pass();
    EXPECT_THAT(site.why(job),
                HasSubstr(highest ? "No waiting job can delay that reservation" : "That is an estimate"));
    for (int count = 0; count < 10; ++count) {
      site.submit("nodes=1:ppn=8", 20h, "euser=bob");
      site.pass();
    }
    EXPECT_EQ(site.report(job).start == to_epoch(epoch + 9h), highest);
  }
}

TEST(Complaint, AGpuJobWaitedBesideFreeGpusWithNoEstimate) {
  auto site = Site{}.nodes(2, "np=16 gpus=4");
  for (int count = 0; count < 2000; ++count) site.submit("nodes=1");
  const auto job = site.submit("nodes=1:ppn=4:gpus=4");
  site.pass();
  EXPECT_THAT(site.why(job), AllOf(HasSubstr("2 have too few free processors"),
                                   HasSubstr("It has no reservation, as only 1 job can have one")));
}

TEST(Complaint, FiveNodesWerePackedOntoTwo) {
  for (const auto& [config, nodes] : {std::pair{"", 2U}, {"JOBNODEMATCHPOLICY EXACTNODE", 5U}}) {
    auto site = Site{config}.nodes(5);
    const auto job = site.submit("nodes=5:ppn=1");
    site.pass();
    EXPECT_EQ(site.report(job).nodes.size(), nodes);
  }
}

TEST(Complaint, UtilisationLookedLowAsReservedNodesCountedAsIdle) {
  auto site = Site{"SRCFG[x] PERIOD=INFINITY HOSTLIST=node[12] GROUPLIST=owners"}.nodes(4, "np=8");
  for (int count = 0; count < 9; ++count) site.submit("nodes=1:ppn=7");
  site.pass();
  const auto report = Reporter{site.view()}.queue({});
  EXPECT_EQ((std::array{report.procs_up, report.procs_active, report.procs_reserved}),
            (std::array<std::int64_t, 3>{32, 14, 16}));
}

TEST(Complaint, SuspensionKilledJobs) {
  Rig rig{fmt::format("{}PREEMPTPOLICY SUSPEND", scavenging), 1};
  const bool refusing = true;
  refuse_while<ActOnJob>(rig, refusing);
  const auto victim = rig.submit("nodes=1:ppn=4,walltime=9:00:00", "x=QOS:lo");
  rig.run(1min);
  const auto preemptor = rig.submit("nodes=1", "x=QOS:hi");
  rig.run(2h);
  EXPECT_EQ(rig.job(victim).state, JobState::running);
  EXPECT_EQ(rig.job(preemptor).state, JobState::queued);
  EXPECT_THAT(detail_of(rig, victim).why, HasSubstr("but that failed: rc: 15041"));
  for (const auto& call : rig.calls) {
    const auto* act = std::get_if<ActOnJob>(&call);
    EXPECT_TRUE(act == nullptr || act->intervention.action == JobAction::suspend);
  }
}

TEST(Complaint, SuspendedScavengersKeptTheirMemory) {
  for (const auto& [policy, victims] : {std::pair{"SUSPEND", 0U}, {"REQUEUE", 1U}}) {
    auto site = Site{fmt::format("{}PREEMPTPOLICY {}", scavenging, policy)}.nodes(1, "np=4 status=physmem=64gb");
    site.running("node1/0-3", 9h, "x=QOS:lo Resource_List.mem=45gb");
    site.submit("nodes=1,mem=40gb", 1h, "x=QOS:hi");
    EXPECT_EQ(site.pass().size(), victims) << policy;
  }
}

TEST(Complaint, TheLowQueueCostItsUsersTheirFairshare) {
  for (const auto& [exemption, priority] : {std::pair{"", -40}, {"CLASSCFG[low] FSEXEMPT=TRUE", 10}}) {
    auto site =
        Site{fmt::format(
                 "FSPOLICY DEDICATEDPES\nFSUSERWEIGHT 1\nUSERCFG[DEFAULT] FSTARGET=10\nENABLENEGJOBPRIORITY TRUE\n{}",
                 exemption)}
            .nodes(2);
    site.running("node1/0-3", 9h, "queue=low");
    site.running("node2/0-3", 9h, "euser=bob");
    site.advance(1h);
    const auto job = site.submit("nodes=1");
    site.pass();
    EXPECT_EQ(site.priority(job), priority);
  }
}

TEST(Complaint, ALargeInteractiveJobWasDeletedAfterHoursOfWaiting) {
  auto site = Site{}.nodes(1, "np=4 status=physmem=64gb");
  const auto busy = site.running("node1/0", 10h, "Resource_List.mem=40gb");
  const auto job = site.submit("nodes=1,mem=48gb", 48h, "interactive=True");
  for (int hour = 0; hour < 10; ++hour, site.advance(1h)) EXPECT_THAT(site.pass(), IsEmpty());
  site.finish(busy);
  EXPECT_THAT(site.pass(), ElementsAre(job));
}

TEST(Complaint, AJobWasDeletedWithNoExplanation) {
  Rig rig{"RESOURCELIMITPOLICY MEM:ALWAYS:CANCEL", 1};
  const auto job = rig.submit("nodes=1,mem=1gb", "resources_used.mem=2gb");
  rig.run(5s);
  constexpr auto grounds =
      "for using 2G of memory where it asked for 1G (maui.cfg:1: RESOURCELIMITPOLICY MEM:ALWAYS:CANCEL)";
  EXPECT_EQ(rig.job(job).state, JobState::finished);
  EXPECT_THAT((std::array{rig.job(job).comment, rig.log, detail_of(rig, job).why}), testing::Each(HasSubstr(grounds)));
}

TEST(Complaint, ThereWasNoWayToAskFor32GpusAnywhere) {
  auto site = Site{}.nodes(8, "np=8 gpus=4");
  const auto job = site.submit("procs=32,gpus=1");
  site.pass();
  EXPECT_THAT(site.report(job).nodes, AllOf(testing::SizeIs(8), testing::Each(testing::Pair(testing::_, 4))));
}

TEST(Complaint, AJobOnADeadNodeCouldNotBeDeletedAndHeldUpTheNext) {
  auto site = Site{}.nodes(2);
  site.running("node2/0-3", 1h);
  site.node("node2").state = NodeState::down;
  site.advance(2h);
  std::size_t attempts = 0;
  for (int minute = 0; minute < 120; ++minute, site.advance(1min))
    attempts += site.pass_refusing(server_says_no).size();
  EXPECT_THAT(attempts, AllOf(testing::Gt(2U), testing::Lt(12U)));
  const auto job = site.submit("nodes=1");
  EXPECT_THAT(site.pass(), testing::Contains(job));
}

}  // namespace
}  // namespace lanai::test

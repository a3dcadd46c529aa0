// What Lanai does to running jobs that exceed their walltime or their request, or are stuck.
#include <fmt/core.h>

#include "support/site.hpp"

namespace lanai::test {
namespace {

TEST(Enforcement, AJobIsCancelledAfterItsWalltimeAndTheGrace) {
  for (const auto& [config, grace] :
       {std::pair{"", 600s}, {"JOBMAXOVERRUN 30", 30s}, {"JOBMAXOVERRUN 30\nCLASSCFG[batch] WCOVERRUN=90", 90s}}) {
    auto site = Site{config}.nodes(1);
    const auto job = site.running("node1/0", 1h);
    site.advance(1h + grace);
    EXPECT_THAT(site.pass(), IsEmpty()) << config;
    site.advance(1s);
    EXPECT_THAT(site.pass(), ElementsAre("cancelled 1")) << config;
    site.pass();
    EXPECT_THAT(site.why(job), AllOf(HasSubstr("It has finished. It was cancelled at"),
                                     HasSubstr("with a walltime of 1:00:00"), HasSubstr("OVERRUN")));
  }
}

TEST(Enforcement, NoJobIsCancelledForAWalltimeThatNobodySet) {
  for (const auto& [config, cancellations] :
       {std::pair{"", 0U}, {"CLASSCFG[batch] MAX.WCLIMIT=60", 0U}, {"CLASSCFG[batch] DEFAULT.WCLIMIT=60", 1U}}) {
    auto site = Site{config}.nodes(1);
    site.job(site.running("node1/0", 1h)).walltime.reset();
    site.advance(std::chrono::days{200});
    EXPECT_EQ(site.pass().size(), cancellations) << config;
  }
}

TEST(Enforcement, SuspendedTimeDoesNotCountWhoeverSuspendedIt) {
  auto site = Site{"JOBMAXOVERRUN 0"}.nodes(1);
  const auto job = site.running("node1/0", 1h);
  site.job(job).state = JobState::suspended;
  site.pass();
  site.advance(5h);
  EXPECT_THAT(site.pass(), IsEmpty());
  site.job(job).state = JobState::running;
  site.pass();
  site.advance(1h);
  EXPECT_THAT(site.pass(), IsEmpty());
  site.advance(1s);
  EXPECT_THAT(site.pass(), ElementsAre("cancelled 1"));
}

TEST(Enforcement, UseAboveTheRequestTriggersTheConfiguredAction) {
  for (const auto& [policy, used, action] : {std::tuple{"MEM:ALWAYS:CANCEL", "mem=1025mb", "cancelled 1"},
                                             {"SWAP", "vmem=3gb", "requeued 1"},
                                             {"PROC:ALWAYS:SUSPEND", "cput=200", "suspended 1"}}) {
    auto site = Site{fmt::format("RESOURCELIMITPOLICY {}", policy)}.nodes(1);
    site.running(
        "node1/0", 1h,
        fmt::format("Resource_List.mem=1gb Resource_List.vmem=2gb resources_used.{} resources_used.cput=1", used));
    site.running("node1/1", 1h, "resources_used.mem=9gb resources_used.vmem=9gb resources_used.cput=110");
    site.advance(100s);
    EXPECT_THAT(site.pass(), ElementsAre(action)) << policy;
  }
}

TEST(Enforcement, AnExtendedViolationMustLast) {
  auto site = Site{"RESOURCELIMITPOLICY MEM:EXTENDEDVIOLATION:CANCEL:00:05:00"}.nodes(1);
  const auto job = site.running("node1/0", 1h, "Resource_List.mem=1gb");
  for (const Amount gigabytes : {2, 2, 1, 2, 2}) {
    site.job(job).used.memory = gigabytes << 30;
    EXPECT_THAT(site.pass(), IsEmpty());
    site.advance(3min);
  }
  EXPECT_THAT(site.pass(), ElementsAre("cancelled 1"));
}

TEST(Enforcement, APolicyForBlockedWorkloadActsOnlyWhileOthersWait) {
  auto site = Site{"RESOURCELIMITPOLICY MEM:BLOCKEDWORKLOADONLY:SUSPEND\nMINADMINSTIME 00:10:00"}.nodes(1);
  site.running("node1/0-3", 1h, "Resource_List.mem=1gb resources_used.mem=2gb");
  EXPECT_THAT(site.pass(), IsEmpty());
  const auto other = site.submit("nodes=1");
  EXPECT_THAT(site.pass(), ElementsAre("suspended 1"));
  site.remove(other);
  site.advance(599s);
  EXPECT_THAT(site.pass(), IsEmpty());
  site.advance(1s);
  EXPECT_THAT(site.pass(), ElementsAre("resumed 1"));
}

TEST(Enforcement, AJobThatIsStuckOrOnADeadNodeIsCancelledOnlyIfTheSiteSaysSo) {
  for (const bool limited : {false, true}) {
    auto site = Site{limited ? "JOBMAXSTARTTIME 60" : ""}.nodes(2);
    site.running("node1/0", 1h, "substate=40");
    site.running("node2/0", 1h);
    site.node("node2").state = NodeState::down;
    site.pass();
    site.advance(299s);
    EXPECT_EQ(site.pass(), limited ? std::vector<std::string>{"cancelled 1"} : std::vector<std::string>{});
    site.advance(1s);
    EXPECT_EQ(site.pass(), limited ? std::vector<std::string>{"cancelled 2"} : std::vector<std::string>{});
  }
}

TEST(Enforcement, AJobThatIsNotToWaitStartsAtOnceOrIsCancelled) {
  auto site = Site{}.nodes(1);
  site.submit("nodes=1:ppn=3", 1h, "x=QUEUEJOB:FALSE");
  site.submit("nodes=1:ppn=3", 1h, "x=QUEUEJOB:FALSE");
  const auto patient = site.submit("nodes=1:ppn=3");
  EXPECT_THAT(site.pass(), ElementsAre("1", "cancelled 2"));
  EXPECT_EQ(site.state(patient), "reserved");
}

TEST(Enforcement, TheNodesOwnCountOfWalltimeSavesAJobUnlessTheNodeIsDown) {
  auto site = Site{}.nodes(1);
  site.running("node1/0", 1h, "resources_used.walltime=00:20:00");
  site.advance(2h);
  EXPECT_THAT(site.pass(), IsEmpty());
  site.node("node1").state = NodeState::down;
  EXPECT_THAT(site.pass(), ElementsAre("cancelled 1"));
}

TEST(Enforcement, AWidenedJobMayUseMemoryForItsWidth) {
  auto site = Site{"RESOURCELIMITPOLICY MEM:ALWAYS:CANCEL"}.nodes(1, "np=4 status=physmem=16gb");
  const auto job = site.submit("nodes=1,pmem=1gb", 1h, "x=TRL:1,4");
  site.pass();
  site.job(job).used.memory = 4LL << 30;
  EXPECT_THAT(site.pass(), IsEmpty());
  ++site.job(job).used.memory;
  EXPECT_THAT(site.pass(), ElementsAre("cancelled 1"));
}

}  // namespace
}  // namespace lanai::test

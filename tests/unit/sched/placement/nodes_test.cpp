// Node allocation policies, node sets, partitions and per-node limits: which nodes a job gets, and what keeps it off.
#include <fmt/core.h>

#include <map>

#include "base/text.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

// Four nodes that differ in features, speed, memory and load, each running a job.
Site mixed_site(std::string_view config) {
  Site site{config};
  site.nodes(1, "np=8 properties=old,mhz2000 status=physmem=16gb,loadave=5")
      .nodes(1, "np=8 properties=old,mhz2100 status=physmem=64gb,loadave=1");
  site.nodes(1, "np=8 properties=new,mhz3000 status=physmem=32gb,loadave=2")
      .nodes(1, "np=8 properties=new,mhz3000 status=physmem=8gb,loadave=3");
  for (const auto* slots : {"node1/0-4", "node2/0", "node3/0", "node3/1", "node4/0-2"})
    site.running(slots, 1h, "euser=bob");
  return site;
}

// Submits one job, and returns its hosts ("node2:4"), or the time until its reservation, or else its state.
std::string outcome_under(std::string_view config, std::string_view resources = "nodes=1",
                          std::string_view attributes = "") {
  auto site = mixed_site(config);
  const auto job = site.submit(resources, 1h, attributes);
  if (!site.pass().empty()) return site.hosts(job);
  return site.state(job) == "reserved" ? "in " + format_duration(site.starts_in(job)) : site.state(job);
}

TEST(NodeOrder, EachPolicyPicksTheExpectedNode) {
  for (const auto& [policy, host] :
       std::map<std::string, std::string>{{"CPULOAD", "node2:1"},
                                          {"FASTEST\nNODECFG[node3] SPEED=1.1", "node3:1"},
                                          {"FASTEST\nFEATUREPROCSPEEDHEADER mhz", "node3:1"},
                                          {"PRIORITY\nNODECFG[node2] PRIORITY=5", "node2:1"},
                                          {"PRIORITY\nNODECFG[DEFAULT] PRIORITYF='-CMEM'", "node4:1"},
                                          {"PRIORITY\nNODECFG[DEFAULT] PRIORITYF='10*JOBCOUNT - .5 * LOAD'", "node3:1"},
                                          {"PRIORITY\nNODECFG[DEFAULT] AVLPROCWEIGHT=-2", "node1:1"},
                                          {"PRIORITY\nNODECFG[DEFAULT] PRIORITYF=AMEM", "node2:1"}}) {
    EXPECT_EQ(outcome_under("NODEALLOCATIONPOLICY " + policy), host) << policy;
  }
  EXPECT_EQ(outcome_under("NODEALLOCATIONPOLICY MAXBALANCE\nFEATUREPROCSPEEDHEADER mhz", "procs=8"), "node3:6+node4:2");
}

TEST(NodeOrder, AJobMayChooseItsOwnPolicy) {
  EXPECT_EQ(outcome_under("", "nodes=1", "x=NALLOCPOLICY:FIRSTAVAILABLE"), "node1:1");
  EXPECT_EQ(outcome_under("", "procs=11", "x=PREF:(FEATURE:old)"), "node2:7+node1:3+node4:1");
}

TEST(NodeSets, KeepAJobAmongNodesThatAreAlike) {
  const std::string sets = "NODESETPOLICY ONEOF\nNODESETATTRIBUTE FEATURE\nNODESETLIST old new\n";
  EXPECT_EQ(outcome_under(sets, "procs=8"), "node4:5+node3:3");
  EXPECT_EQ(outcome_under(sets + "NODESETPRIORITYTYPE BESTRESOURCE", "procs=8"), "node2:7+node1:1");
  EXPECT_EQ(outcome_under(sets + "NODESETPRIORITYTYPE BESTFIT", "procs=8"), "node2:7+node1:1");
  EXPECT_EQ(outcome_under(sets + "NODESETPRIORITYTYPE WORSTFIT", "procs=8"), "node4:5+node3:3");
  EXPECT_EQ(outcome_under(sets, "procs=12"), "node4:5+node3:6+node2:1");
  EXPECT_EQ(outcome_under(sets + "NODESETDELAY 1", "procs=12"), "in 1:00:00");
  EXPECT_EQ(outcome_under(sets + "NODESETDELAY 1", "procs=17"), "deferred");
  EXPECT_EQ(outcome_under(sets + "NODESETDELAY 1", "nodes=node1+node4"), "node1:1+node4:1");
  EXPECT_EQ(outcome_under("", "procs=9", "x=NODESET:ANYOF:FEATURE:mhz2000:mhz2100"), "node2:7+node1:2");
  EXPECT_EQ(
      outcome_under("NODESETPOLICY ONEOF\nNODESETATTRIBUTE PROCSPEED\nFEATUREPROCSPEEDHEADER mhz\nNODESETTOLERANCE 0.1",
                    "procs=8"),
      "node2:7+node1:1");
}

TEST(Partitions, AJobStaysWithinOneAllowedPartition) {
  const std::string halves = "NODECFG[node1] PARTITION=a\nNODECFG[node2] PARTITION=a\n";
  EXPECT_EQ(outcome_under(halves), "node4:1");
  EXPECT_EQ(outcome_under(halves + "USERCFG[alice] PDEF=a"), "node2:1");
  EXPECT_EQ(outcome_under(halves + "USERCFG[alice] PDEF=a", "procs=11"), "node4:5+node3:6");
  EXPECT_EQ(outcome_under(halves, "procs=12"), "in 1:00:00");
  EXPECT_EQ(outcome_under(halves, "procs=12", "x=FLAGS:SPAN"), "node4:5+node3:6+node2:1");
  EXPECT_EQ(outcome_under(halves + "SYSCFG[x] PLIST=\nGROUPCFG[staff] PLIST=a", "procs=11"), "in 1:00:00");
  EXPECT_EQ(outcome_under(halves + "USERCFG[alice] PLIST=a&"), "node2:1");
  EXPECT_EQ(outcome_under("FEATUREPARTITIONHEADER mhz", "nodes=1,partition=2100"), "node2:1");
}

TEST(Partitions, CheckjobNamesThePartitionThatBlocksAJob) {
  auto site = mixed_site("NODECFG[node1] PARTITION=a\nSYSCFG[x] PLIST=a");
  const auto excluded = site.submit("nodes=1,partition=DEFAULT");
  const auto waits = site.submit("procs=4");
  site.pass();
  EXPECT_EQ(site.state(excluded), "blocked");
  EXPECT_THAT(site.why(excluded), HasSubstr("It may use only partition a (maui.cfg:2: SYSCFG[x] PLIST=a)"));
  EXPECT_THAT(site.why(waits), HasSubstr("3 are not in partition a"));
}

TEST(Partitions, StrictOrderAppliesToEachPartitionSeparately) {
  auto site = mixed_site("BACKFILLPOLICY NONE\nNODECFG[node4] PARTITION=a");
  site.submit("procs=8,partition=a");
  const auto behind = site.submit("nodes=1,partition=a");
  const auto anywhere = site.submit("nodes=1");
  EXPECT_THAT(site.pass(), ElementsAre(anywhere));
  EXPECT_THAT(site.why(behind), HasSubstr("job 6 has priority"));
}

TEST(NodeLimits, EachLimitKeepsAJobOffTheNode) {
  for (const auto& [limit, outcome] :
       std::map<std::string, std::string>{{"MAXJOB=2", "in 1:00:00"},
                                          {"MAXJOB=3", "node3:2"},
                                          {"MAXPROC=3", "in 1:00:00"},
                                          {"MAXJOBPERUSER=1", "node3:2"},
                                          {"MAXPROCPERUSER=1", "deferred"},
                                          {"MAXPROC[CLASS:batch]=3", "in 1:00:00"},
                                          {"MAXPROC[CLASS:other]=3", "node3:2"},
                                          {"MAXPEPERJOB=20%", "deferred"},
                                          {"MAXLOAD=2", "in 00:01:00"},
                                          {"MAXLOAD=3\nNODELOADPOLICY ADJUSTPROCS", "in 00:01:00"},
                                          {"MAXLOAD=3.5\nNODELOADPOLICY ADJUSTPROCS", "node3:2"}}) {
    EXPECT_EQ(outcome_under("NODECFG[node3] " + limit, "nodes=node3:ppn=2"), outcome) << limit;
  }
  auto site = mixed_site("NODECFG[DEFAULT] MAXJOB=1");
  const auto job = site.submit("nodes=1");
  site.pass();
  EXPECT_THAT(site.why(job), HasSubstr("4 have reached a per-node limit (maui.cfg:1: NODECFG[DEFAULT] MAXJOB=1)"));
}

TEST(NodeAccess, ANodeCanBeForOneUserOrOneTask) {
  EXPECT_EQ(outcome_under("NODEACCESSPOLICY SINGLEUSER"), "in 1:00:00");
  EXPECT_EQ(outcome_under("NODEACCESSPOLICY SINGLEUSER", "nodes=1", "euser=bob"), "node4:1");
  EXPECT_EQ(outcome_under("USERCFG[alice] QDEF=all\nQOSCFG[all] QFLAGS=DEDICATED"), "in 1:00:00");
  auto site = Site{"NODEACCESSPOLICY SINGLETASK"}.nodes(2);
  const auto job = site.submit("nodes=2");
  site.submit("nodes=1");
  EXPECT_THAT(site.pass(), ElementsAre(job));
  EXPECT_EQ(site.hosts(job), "node2:1+node1:1");
}

TEST(NodeAvailability, MeasuredUseCountsUnlessThePolicyIsDedicated) {
  for (const auto& [config, starts] :
       std::map<std::string, std::string>{{"", "3"},
                                          {"NODEUNTRACKEDLOADFACTOR 0.3", "3 4"},
                                          {"NODEAVAILABILITYPOLICY DEDICATED:MEM", "2 3"},
                                          {"NODEAVAILABILITYPOLICY DEDICATED:PROCS", "2 3 4 5"}}) {
    auto site = Site{config + "\nRESERVATIONPOLICY NEVER"}.nodes(
        1, "np=12 status=physmem=8gb,totmem=16gb,availmem=2gb,loadave=8");
    site.running("node1/0", 1h, "resources_used.mem=6gb");
    for (const auto* resources : {"nodes=1,mem=4gb", "nodes=1", "procs=7", "nodes=1,vmem=3gb"}) site.submit(resources);
    EXPECT_EQ(join(site.pass(), " "), starts) << config;
  }
}

TEST(NodeAvailability, UtilizedOffersWhatIsAskedForButUnused) {
  auto site = Site{"NODEAVAILABILITYPOLICY UTILIZED:MEM"}.nodes(1, "np=4 status=physmem=8gb");
  site.running("node1/0", 1h, "Resource_List.mem=8gb resources_used.mem=1gb");
  const auto job = site.submit("nodes=1,mem=7gb");
  EXPECT_THAT(site.pass(), ElementsAre(job));
}

TEST(NodeSettings, AmendWhatANodeReports) {
  EXPECT_EQ(outcome_under("NODECFG[node2] FEATURES=ssd", "nodes=1:ssd"), "node2:1");
  EXPECT_EQ(outcome_under("NODECFG[node1] CFGMEM=200000", "nodes=1,mem=100gb"), "node1:1");
  EXPECT_EQ(outcome_under("NODEMEMOVERCOMMITFACTOR 2", "nodes=1,mem=100gb"), "node2:1");
  EXPECT_EQ(outcome_under("NODECPUOVERCOMMITFACTOR 2", "ncpus=15"), "node2:15");
  EXPECT_EQ(outcome_under("CLASSCFG[batch] DEFAULT.FEATURES=old"), "node2:1");
  EXPECT_EQ(outcome_under("ENABLEMULTINODEJOBS FALSE", "procs=7"), "node2:7");
  EXPECT_EQ(outcome_under("QOSCFG[DEFAULT] QFLAGS=IGNHOSTLIST", "nodes=node1"), "node4:1");
}

TEST(NodeSpeed, ShortensOrLengthensTheWalltime) {
  auto site = Site{"USEMACHINESPEED TRUE\nNODECFG[node1] SPEED=2\nNODECFG[node2] SPEED=0.5"}.nodes(2);
  const auto fast = site.submit("nodes=1:ppn=4");
  const auto slow = site.submit("nodes=1:ppn=4");
  const auto next = site.submit("nodes=1:ppn=4");
  site.pass();
  EXPECT_EQ(site.report(fast).walltime, 1800);
  EXPECT_EQ(site.report(slow).walltime, 7200);
  site.pass();
  EXPECT_EQ(site.starts_in(next), 30min);
}

TEST(GenericResources, LicencesAreCountedOverTheCluster) {
  auto site = Site{"NODECFG[GLOBAL] GRES=matlab:3"}.nodes(2);
  const auto first = site.submit("procs=5,gres=matlab:2", 2h);
  const auto second = site.submit("nodes=1", 1h, "x=GRES:matlab+2");
  const auto third = site.submit("nodes=1,software=matlab");
  const auto never = site.submit("nodes=1,gres=matlab:4");
  EXPECT_THAT(site.pass(), ElementsAre(first, third));
  site.pass();
  EXPECT_EQ(site.starts_in(second), 2h);
  EXPECT_THAT(
      site.why(second),
      HasSubstr("Needs 2 of the cluster's 3 matlab (maui.cfg:1: NODECFG[GLOBAL] GRES=matlab:3); 0 can be had now"));
  EXPECT_EQ(site.state(never), "deferred");
}

TEST(GenericResources, ANodesResourceIsTakenOnTheJobsFirstNode) {
  auto site = Site{"NODECFG[node1] GRES=tape:1"}.nodes(2);
  const auto first = site.submit("nodes=2:ppn=3,gres=tape");
  const auto second = site.submit("nodes=1,software=tape");
  EXPECT_THAT(site.pass(), ElementsAre(first));
  EXPECT_EQ(site.hosts(first), "node1:3+node2:3");
  EXPECT_THAT(site.pass(), IsEmpty());
  EXPECT_EQ(site.starts_in(second), 1h);
}

TEST(Extensions, ShapeTheJob) {
  EXPECT_EQ(outcome_under("", "procs=4", "x=HOSTLIST:node1,node2"), "node2:4");
  EXPECT_EQ(outcome_under("", "procs=4", "x=TPN:2"), "node4:2+node3:2");
  EXPECT_EQ(outcome_under("", "ncpus=2", "x=DMEM:20000"), "node2:2");
  EXPECT_EQ(outcome_under("", "procs=2", "x=MFEATURE:mhz2000"), "node1:1+node4:1");
  EXPECT_EQ(outcome_under("", "procs=2", "x=MMEM:>=40000"), "node2:1+node4:1");
  EXPECT_EQ(outcome_under("", "procs=30", "x=TRL:2,6,25"), "node4:5+node3:1");
  EXPECT_EQ(outcome_under("USERCFG[alice] MAXPROC=5", "procs=30", "x=TRL:2,6,25"), "node4:2");
}

TEST(Extensions, AWiderJobKeepsEveryLimit) {
  EXPECT_EQ(outcome_under("CLASSCFG[batch] MAXNODEPERJOB=1", "nodes=1:ppn=2", "x=TRL:2,6"), "node4:2");
  EXPECT_EQ(outcome_under("USERCFG[alice] MAXMEM=3072", "nodes=1,pmem=1gb", "x=TRL:1,3,4"), "node4:3");
  auto site = mixed_site("USERCFG[alice] MAXNODE=3");
  const auto first = site.submit("nodes=1:ppn=2", 1h, "x=TRL:2,6");
  site.submit("nodes=1:ppn=2");
  EXPECT_THAT(site.pass(), ElementsAre(first));
  EXPECT_THAT(site.pass(), IsEmpty());
}

TEST(Extensions, TasksPerNodeKeepsTheNumberOfGpus) {
  EXPECT_EQ(job_of("1", "nodes=1:ppn=4:gpus=1", "x=TPN:4").request.total(resource::gpus), 1);
  EXPECT_EQ(job_of("1", "nodes=1:ppn=4:gpus=2", "x=TPN:2").request.total(resource::gpus), 2);
}

TEST(NodeLimits, AJobThatCanNeverMeetThemIsDeferredAndBlocksNoOther) {
  auto site = Site{"BACKFILLPOLICY NONE\nNODECFG[DEFAULT] MAXPROC=4"}.nodes(2, "np=8");
  const auto wide = site.submit("nodes=1:ppn=8");
  const auto narrow = site.submit("nodes=1");
  EXPECT_THAT(site.pass(), ElementsAre(narrow));
  EXPECT_EQ(site.state(wide), "deferred");
  EXPECT_THAT(site.why(wide), AllOf(HasSubstr("even if idle"), HasSubstr("NODECFG[DEFAULT] MAXPROC=4")));
}

TEST(NodeLimits, AnExclusiveJobIsLimitedByItsRequestNotTheWholeNode) {
  auto site = Site{"NODEACCESSPOLICY SINGLEJOB\nNODECFG[DEFAULT] MAXPROCPERUSER=4"}.nodes(2, "np=8");
  const auto first = site.submit("procs=6");
  const auto second = site.submit("nodes=1", 1h, "euser=bob");
  EXPECT_THAT(site.pass(), ElementsAre(first));
  EXPECT_EQ(site.hosts(first), "node2:4+node1:2");
  EXPECT_EQ(site.starts_in(second), 1h);
}

TEST(Partitions, EachHasTheWholeReservationDepth) {
  auto site = mixed_site("NODECFG[node4] PARTITION=a");
  const std::array jobs{site.submit("procs=8,partition=a"), site.submit("procs=8,partition=a"),
                        site.submit("nodes=1:ppn=8"), site.submit("nodes=1:ppn=8")};
  site.pass();
  std::vector<std::string> states;
  states.reserve(jobs.size());
  for (const auto& job : jobs) states.push_back(site.state(job));
  EXPECT_THAT(states, ElementsAre("reserved", "idle", "reserved", "idle"));
}

}  // namespace
}  // namespace lanai::test

#include "support/site.hpp"

namespace lanai::test {
namespace {

// Submits one job, and returns its hosts, or its state if it does not start.
std::string placed(Site site, std::string_view resources, std::string_view attributes = "") {
  const auto job = site.submit(resources, 1h, attributes);
  return site.pass().empty() ? site.state(job) : site.hosts(job);
}

TEST(Placement, PacksTasksUnlessTheMatchPolicyIsExact) {
  EXPECT_EQ(placed(Site{}.nodes(5), "nodes=5:ppn=1"), "node5:4+node4:1");
  EXPECT_EQ(placed(Site{"JOBNODEMATCHPOLICY EXACTNODE"}.nodes(3), "nodes=3:ppn=1"), "node3:1+node2:1+node1:1");
  EXPECT_EQ(placed(Site{"JOBNODEMATCHPOLICY EXACTNODE"}.nodes(2), "nodes=3"), "deferred");
  EXPECT_EQ(placed(Site{"JOBNODEMATCHPOLICY EXACTNODE"}.nodes(2), "procs=6"), "node2:4+node1:2");
  EXPECT_EQ(placed(Site{"JOBNODEMATCHPOLICY EXACTPROC"}.nodes(1, "np=2").nodes(1), "nodes=1:ppn=2"), "node1:2");
}

TEST(Placement, NeverSplitsATask) {
  EXPECT_EQ(placed(Site{}.nodes(2), "nodes=2:ppn=3"), "node2:3+node1:3");
  EXPECT_EQ(placed(Site{}.nodes(2), "nodes=2:ppn=2"), "node2:2+node1:2");
  EXPECT_EQ(placed(Site{}.nodes(2), "nodes=3:ppn=2"), "node2:4+node1:2");
  EXPECT_EQ(placed(Site{}.nodes(2), "ncpus=5"), "deferred");
}

TEST(Placement, FollowsTheAllocationPolicy) {
  const auto site = [](std::string_view config) {
    return Site{config}
        .nodes(1, "np=4 status=physmem=8gb")
        .nodes(1, "np=4 status=physmem=1gb")
        .nodes(1, "np=4 status=physmem=64gb");
  };
  EXPECT_EQ(placed(site(""), "nodes=1"), "node3:1");
  EXPECT_EQ(placed(site("NODEALLOCATIONPOLICY FIRSTAVAILABLE"), "nodes=1"), "node1:1");
  EXPECT_EQ(placed(site("NODEALLOCATIONPOLICY MINRESOURCE"), "procs=5"), "node2:4+node3:1");
}

TEST(Placement, CountsMemory) {
  auto site = Site{}.nodes(2, "np=8 status=physmem=16gb");
  EXPECT_EQ(placed(site, "procs=4,pmem=6gb"), "node2:2+node1:2");
  EXPECT_EQ(placed(site, "nodes=2:ppn=2,mem=30gb"), "node2:2+node1:2");
  EXPECT_EQ(placed(site, "nodes=1,mem=17gb"), "deferred");
  site.running("node2/0", 1h, "Resource_List.mem=10gb");
  EXPECT_EQ(placed(site, "nodes=1,mem=7gb"), "node1:1");
}

TEST(Placement, ASizeThatNoNodeReportsDoesNotBlockAJob) {
  EXPECT_EQ(placed(Site{}.nodes(1), "nodes=1,file=10gb"), "node1:1");
}

TEST(Placement, CountsGpus) {
  auto site = Site{}.nodes(2, "np=8 gpus=4").nodes(1, "np=8");
  EXPECT_EQ(placed(site, "procs=8,gpus=1"), "node2:4+node1:4");
  EXPECT_EQ(placed(site, "procs=9,gpus=1"), "deferred");
  site.running("node2/0", 1h, "exec_gpus=node2-gpu/0+node2-gpu/1");
  EXPECT_EQ(placed(site, "nodes=1:gpus=3"), "node1:1");
}

TEST(Placement, HonoursFeaturesHostsAndTheQueuesNodes) {
  const auto site = Site{}
                        .nodes(1, "np=4 properties=fast,big")
                        .nodes(1, "np=4 properties=fast status=arch=arm")
                        .nodes(1)
                        .queue("big", "resources_default.neednodes=big")
                        .queue("pinned", "acl_hosts=node2.example.org");
  EXPECT_EQ(placed(site, "nodes=1:fast:big"), "node1:1");
  EXPECT_EQ(placed(site, "nodes=fast:ppn=2"), "node2:2");
  EXPECT_EQ(placed(site, "nodes=1,arch=arm"), "node2:1");
  EXPECT_EQ(placed(site, "nodes=node1+NODE3.example.org:ppn=2"), "node1:1+node3:2");
  EXPECT_EQ(placed(site, "nodes=node1+node1"), "node1:2");
  EXPECT_EQ(placed(site, "nodes=1", "queue=big"), "node1:1");
  EXPECT_EQ(placed(site, "nodes=1", "queue=pinned"), "node2:1");
  EXPECT_EQ(placed(site, "nodes=node3", "queue=pinned"), "deferred");
}

TEST(Placement, SeveralChunksFitTogetherAndTheFirstGetsTheFirstNode) {
  const auto site = Site{"ENABLEMULTIREQJOBS TRUE"}.nodes(1).nodes(1, "np=4 properties=fast");
  EXPECT_EQ(placed(site, "nodes=1:ppn=3+1:ppn=2:fast"), "node1:3+node2:2");
  EXPECT_EQ(placed(site, "nodes=1:ppn=2,procs=5"), "node2:4+node1:3");
  EXPECT_EQ(placed(site, "nodes=2:ppn=3+1:ppn=2"), "deferred");
  EXPECT_EQ(placed(Site{"ENABLEMULTIREQJOBS TRUE\nJOBNODEMATCHPOLICY EXACTNODE"}.nodes(2), "nodes=1+1:ppn=2"),
            "node1:1+node2:2");
}

TEST(Placement, AnExclusiveJobSharesWithNobody) {
  auto site = Site{}.nodes(2);
  site.running("node2/0", 1h);
  EXPECT_EQ(placed(site, "nodes=1", "node_exclusive=True"), "node1:1");
  EXPECT_EQ(placed(site, "", "L_Request=x req_information.task_count.0=1 req_information.lprocs.0=all"), "node1:4");
  site.running("node1/0", 1h, "x=NACCESSPOLICY:SINGLEJOB");
  EXPECT_EQ(placed(site, "procs=4"), "reserved");
  site.reconfigure("NODEACCESSPOLICY SINGLEJOB");
  EXPECT_EQ(placed(site, "nodes=1"), "reserved");
}

TEST(Placement, ASuspendedJobKeepsItsMemoryButNotItsProcessors) {
  auto site = Site{}.nodes(1, "np=4 status=physmem=64gb");
  site.running("node1/0-3", 1h, "job_state=S Resource_List.mem=45gb");
  EXPECT_EQ(placed(site, "nodes=1:ppn=4,mem=10gb"), "node1:4");
  EXPECT_EQ(placed(site, "nodes=1,mem=40gb"), "reserved");
}

TEST(Placement, SlotsOfExitingAndUnknownJobsAreTaken) {
  auto site = Site{}.nodes(1, "np=8 jobs=4-5/77.head");
  site.running("node1/0-3", 1h, "job_state=E");
  EXPECT_EQ(placed(site, "nodes=1:ppn=2"), "node1:2");
  EXPECT_EQ(placed(site, "nodes=1:ppn=3"), "reserved");
}

TEST(Placement, ATimeSharedNodeTakesOnlySingleNodeJobs) {
  const auto site = Site{}.nodes(1).nodes(1, "np=4 ntype=time-shared");
  EXPECT_EQ(placed(site, "nodes=1"), "node2:1");
  EXPECT_EQ(placed(site, "nodes=2"), "node1:2");
}

TEST(Placement, AStandingReservationKeepsExactlyTheNodesThatItNames) {
  const std::string reservation = "SRCFG[dev] PERIOD=INFINITY HOSTLIST=node1 USERLIST=bob\nNODEALLOCATIONPOLICY ";
  const auto site = Site{reservation + "LASTAVAILABLE"}.nodes(10, "np=1");
  EXPECT_EQ(placed(site, "nodes=node1"), "deferred");
  EXPECT_EQ(placed(site, "nodes=node10"), "node10:1");
  EXPECT_EQ(placed(site, "nodes=2", "euser=bob"), "node1:1+node10:1");
  EXPECT_EQ(placed(site, "nodes=2,advres=dev.0.0", "euser=bob"), "deferred");
  EXPECT_EQ(placed(site, "nodes=1,advres=dev"), "blocked");
  EXPECT_EQ(placed(Site{reservation + "LASTAVAILABLE\nNODEREGEXANCHORED FALSE"}.nodes(10), "nodes=node10"), "deferred");
}

}  // namespace
}  // namespace lanai::test

#include "sched/policy/resource_table.hpp"

#include "config/config.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

// One node with four processors and a tape drive, and three jobs that each need one licence for matlab.
struct LicensedCluster {
  LicensedCluster() {
    Node node{.name = Name{"node1"}};
    node.state = NodeState::up;
    node.configured.add(resource::procs, 4);
    node.configured.add(Name{"tape"}, 1);
    nodes = std::make_shared<const NodeList>(std::vector{node});
    for (const auto* id : {"1", "2", "3"})
      jobs.push_back(std::make_shared<const Job>(job_of(id, "nodes=1,gres=matlab:1")));
  }

  [[nodiscard]] Snapshot reporting(Amount matlab) const {
    ManagerInfo manager;
    manager.add_to_pool(Name{"matlab"}, matlab);
    return {nodes, {}, jobs, {}, {manager}};
  }

  std::shared_ptr<const NodeList> nodes;
  Snapshot::Jobs jobs;
};

TEST(ResourceTable, KnowsEachResourcesScope) {
  const auto config = config_of("NODECFG[GLOBAL] GRES=ansys:5");
  const Inventory inventory{LicensedCluster{}.reporting(2), *config};
  const auto& resources = inventory.resources();
  EXPECT_EQ(resources.scope_of(Name{"tape"}), ResourceScope::node);
  EXPECT_EQ(resources.scope_of(Name{"ansys"}), ResourceScope::cluster);
  EXPECT_EQ(resources.scope_of(Name{"matlab"}), ResourceScope::cluster);
  EXPECT_EQ(resources.scope_of(Name{"gaussian"}), std::nullopt);
  EXPECT_EQ(resources.cluster_resource(Name{"matlab"}).capacity, 2);
}

TEST(ResourceTable, MauiCfgOverridesTheResourceManagersCount) {
  const auto config = config_of("NODECFG[GLOBAL] GRES=matlab:1");
  const Inventory inventory{LicensedCluster{}.reporting(2), *config};
  const auto& matlab = inventory.resources().cluster_resource(Name{"matlab"});
  EXPECT_EQ(matlab.capacity, 1);
  EXPECT_EQ(matlab.origin.line, 1);
}

TEST(ResourceTable, OneSchedulerFollowsAChangingCount) {
  const LicensedCluster cluster;
  Scheduler scheduler{config_of("")};
  for (const Amount count : {1, 3, 2})
    EXPECT_EQ(std::ssize(scheduler.schedule(cluster.reporting(count), {}, epoch).starts), count);
}

}  // namespace
}  // namespace lanai::test

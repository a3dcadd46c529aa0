// ResourceTable: every resource that the cluster has, such as processors, GPUs or licences, with where it is counted.
// The Inventory builds it from maui.cfg and a Snapshot. The pass and the explanations read it from there.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/snapshot.hpp"

namespace lanai {

enum class ResourceScope : std::uint8_t {
  node,     // each node has its own amount, which only tasks on that node can use
  cluster,  // one amount is shared by all nodes, as for floating licences
};

struct ClusterResource {
  Name name;
  Amount capacity = 0;
  ConfigLocation origin;  // the line of maui.cfg, or the resource manager, that gives the capacity
};

class ResourceTable {
 public:
  ResourceTable() = default;
  // `configured` is what NODECFG[GLOBAL] declares; its capacities override those that resource managers report.
  // `node_totals` holds each resource's sum over all nodes.
  ResourceTable(const Pool& configured, const Snapshot& cluster, Resources node_totals);

  // Nullopt if the cluster has no such resource. A resource that is declared with both scopes has cluster scope.
  [[nodiscard]] std::optional<ResourceScope> scope_of(Name resource) const;
  // The resources of cluster scope, sorted by name. The pass numbers them by their index here.
  [[nodiscard]] std::span<const ClusterResource> cluster_wide() const { return cluster_wide_; }
  // Throws std::out_of_range unless the resource has cluster scope.
  [[nodiscard]] const ClusterResource& cluster_resource(Name resource) const;

  // Whether the resources of cluster scope, and their capacities, would be the same for this Snapshot.
  [[nodiscard]] bool has_capacities_of(const Pool& configured, const Snapshot& cluster) const;

 private:
  std::vector<ClusterResource> cluster_wide_;
  Resources node_totals_;
};

}  // namespace lanai

#include "sched/policy/resource_table.hpp"

#include <algorithm>
#include <stdexcept>

namespace lanai {
namespace {

// Inserting never replaces, so maui.cfg overrides the resource managers.
Pool merged_pool(Pool pool, const Snapshot& cluster) {
  for (const auto& manager : cluster.managers()) pool.insert(manager.pool.begin(), manager.pool.end());
  return pool;
}

}  // namespace

ResourceTable::ResourceTable(const Pool& configured, const Snapshot& cluster, Resources node_totals)
    : node_totals_{std::move(node_totals)} {
  for (const auto& [name, count] : merged_pool(configured, cluster))
    cluster_wide_.push_back({name, count.value, count.origin});
}

std::optional<ResourceScope> ResourceTable::scope_of(Name resource) const {
  if (std::ranges::find(cluster_wide_, resource, &ClusterResource::name) != cluster_wide_.end())
    return ResourceScope::cluster;
  return node_totals_[resource] > 0 ? std::optional{ResourceScope::node} : std::nullopt;
}

const ClusterResource& ResourceTable::cluster_resource(Name resource) const {
  const auto found = std::ranges::find(cluster_wide_, resource, &ClusterResource::name);
  if (found == cluster_wide_.end()) throw std::out_of_range{resource.str() + " is not counted for the whole cluster"};
  return *found;
}

bool ResourceTable::has_capacities_of(const Pool& configured, const Snapshot& cluster) const {
  const auto is_same = [](const ClusterResource& known, const Pool::value_type& reported) {
    return known.name == reported.first && known.capacity == reported.second.value;
  };
  return std::ranges::equal(cluster_wide_, merged_pool(configured, cluster), is_same);
}

}  // namespace lanai

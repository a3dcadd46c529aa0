#include "common/request_limits.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/error.hpp"

namespace lanai {
namespace {

// The pass merges groups that are alike, unless merging would change which of their tasks may share a node.
bool are_placed_as_one(const TaskGroup& one, const TaskGroup& other, const Request& request) {
  const bool count_matters = one.by_node || (one.max_per_node > 0 && !request.separate_nodes);
  return are_alike(one, other) && (one.count == other.count || !count_matters);
}

// If `nodes` is null, every group's `host` is assumed to name a real node.
void require_few_unlike_parts(const Request& request, const NodeList* nodes = nullptr) {
  std::unordered_map<Name, std::vector<const TaskGroup*>> kinds;  // by host
  for (const auto& group : request.groups) {
    auto& known = kinds[nodes == nullptr || group.host.empty() || nodes->find(group.host) ? group.host : Name{}];
    if (std::ranges::none_of(known, [&](const auto* each) {
          return each->host == group.host && are_placed_as_one(*each, group, request);
        }))
      known.push_back(&group);
    require_at_most(max_unlike_parts_per_job, known.size(), "differently shaped parts");
  }
}

void require_few_names(const Request& request) {
  std::unordered_set<Name> features;
  std::unordered_set<Name> resources;
  for (const auto& group : request.groups) {
    require_at_most(max_names_per_list, group.features.size(), "features");
    features.insert(group.features.begin(), group.features.end());
    for (const auto& [name, amount] : group.each) resources.insert(name);
  }
  require_at_most(max_names_per_list, features.size(), "features");
  require_at_most(max_names_per_list, resources.size(), "resources");
}

}  // namespace

void require_at_most(std::size_t limit, std::size_t count, std::string_view things) {
  if (count > limit) throw Error{"it names more than {} {}", limit, things};
}

void hold_jobs_with_too_many_parts(Snapshot::Jobs& jobs, const NodeList& nodes) {
  for (auto& job : jobs) {
    if (!is_waiting(job->state) || job->request.groups.size() <= max_unlike_parts_per_job) continue;
    try {
      require_few_unlike_parts(job->request, &nodes);
    } catch (const Error& error) {
      auto held = *job;
      held.unreadable = error.what();
      held.request = {.groups = {TaskGroup{}}};
      job = std::make_shared<const Job>(std::move(held));
    }
  }
}

void require_within_limits(const Job& job) {
  const auto& request = job.request;
  const auto& constraints = *request.constraints;
  if (request.procs() > max_procs_per_job) throw Error{"it asks for more than {} processors", max_procs_per_job};
  require_at_most(max_parts_per_job, request.groups.size(), "parts");
  require_at_most(max_dependencies_per_job, job.dependencies.size(), "dependencies");
  require_at_most(max_hosts_per_job, constraints.hosts.size(), "hosts");
  require_at_most(max_names_per_list, constraints.generic.size(), "resources");
  require_at_most(max_names_per_list, constraints.partitions.size(), "partitions");
  require_at_most(max_names_per_list, constraints.preferred_features.size(), "preferred features");
  require_at_most(max_names_per_list, constraints.other_widths.size(), "widths");
  if (request.groups.size() > 1) require_few_unlike_parts(request);
  if (request.groups.size() > 1 || request.groups.front().features.size() > max_names_per_list ||
      request.groups.front().each.size() > max_names_per_list)
    require_few_names(request);
}

}  // namespace lanai

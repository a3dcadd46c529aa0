#include "model/snapshot.hpp"

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace lanai {

NodeList::NodeList(std::vector<Node> nodes) : nodes_{std::move(nodes)} {
  for (NodeIndex index = 0; index < nodes_.size(); ++index) {
    by_name_.emplace(nodes_[index].name, index);
    by_short_name_.emplace(lower(short_host_name(nodes_[index].name.view())), index);
  }
}

std::optional<NodeIndex> NodeList::find(Name name) const {
  if (const auto exact = by_name_.find(name); exact != by_name_.end()) return exact->second;
  for (auto [entry, end] = by_short_name_.equal_range(lower(short_host_name(name.view()))); entry != end; ++entry) {
    if (same_host(nodes_[entry->second].name.view(), name.view())) return entry->second;
  }
  return std::nullopt;
}

Snapshot::Snapshot(std::shared_ptr<const NodeList> nodes, std::vector<Queue> queues, Jobs jobs)
    : nodes_{std::move(nodes)}, queues_{std::move(queues)}, jobs_{std::move(jobs)} {
  by_short_id_.reserve(jobs_.size());
  for (JobIndex index = 0; index < jobs_.size(); ++index) by_short_id_.emplace(jobs_[index]->short_id(), index);
}

const Queue* Snapshot::find_queue(Name name) const {
  const auto queue = std::ranges::find(queues_, name, &Queue::name);
  return queue != queues_.end() ? &*queue : nullptr;
}

std::optional<JobIndex> Snapshot::find_job(std::string_view id) const {
  const auto [number, server] = cut(id, ".");
  std::optional<JobIndex> found;
  for (auto [entry, end] = by_short_id_.equal_range(number); entry != end; ++entry) {
    const auto& candidate = job(entry->second).id;
    if (candidate == id) return entry->second;
    if (number == id || same_host(cut(candidate, ".").second, server)) found = entry->second;
  }
  return found;
}

}  // namespace lanai

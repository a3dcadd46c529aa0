#include "planner/shapes.hpp"

namespace lanai {

bool is_exclusive(const Request& request, const Config& config) {
  return request.exclusive || config.single_job_nodes.value;
}

std::size_t ShapeCatalogue::Key::hash() const {
  std::size_t seed = request->hash();
  mix_hash(seed, access);
  return seed;
}

const Shape& ShapeCatalogue::of(const std::shared_ptr<const Job>& job, const Terms& terms) {
  const auto& request = job->request;
  const auto [entry, is_new] = shapes_.try_emplace({&request, terms.access});
  auto& shape = entry->second;
  if (!is_new) return shape;
  examples_.push_back(job);
  shape.id = shapes_.size() - 1;
  const bool exclusive = is_exclusive(request, config_);
  for (const auto& group : request.groups) {
    const auto& selection = sieve_.select({request, group, terms, machine_, config_});
    const bool one_each = group.whole_node || (group.by_node && config_.exact_node.value && !selection.filter->host);
    const Amount most = group.max_per_node > 0 ? std::min(group.max_per_node, group.count) : group.count;
    shape.parts.push_back({.group = &group,
                           .selection = &selection,
                           .need = machine_.amounts_of(group.each),
                           .count = group.count,
                           .most_per_node = one_each ? 1 : most,
                           .own_nodes = group.whole_node || (group.by_node && config_.exact_node.value),
                           .exclusive = exclusive || group.whole_node});
    shape.procs = std::min(shape.procs + (group.count * fewest_procs(group, selection)), max_procs_per_job);
  }
  return shape;
}

Amount ShapeCatalogue::fewest_procs(const TaskGroup& group, const Selection& selection) {
  if (!group.whole_node || selection.size == 0) return group.each.procs();
  const auto [entry, is_new] = smallest_nodes_.try_emplace(&selection, unlimited);
  auto& smallest = entry->second;
  if (is_new) {
    selection.nodes.for_each(NodeSet::unmasked,
                             [&](Position node) { smallest = std::min(smallest, machine_.procs(node)); });
  }
  return std::max(group.each.procs(), smallest);
}

}  // namespace lanai

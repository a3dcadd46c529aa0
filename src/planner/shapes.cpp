#include "planner/shapes.hpp"

#include "base/hash.hpp"

namespace lanai {

bool is_exclusive(const Request& request, const Config& config) {
  return request.exclusive || config.single_job_nodes.value;
}

bool ShapeCatalogue::Key::operator==(const Key& other) const {
  return terms->queue == other.terms->queue && terms->reservations == other.terms->reservations &&
         *request == *other.request;
}

std::size_t ShapeCatalogue::Key::hash() const {
  std::size_t seed = request->hash();
  mix_hash(seed, terms->queue);
  return seed;
}

const Shape& ShapeCatalogue::of(const Request& request, const Terms& terms) {
  const auto [entry, is_new] = shapes_.try_emplace({&request, &terms});
  auto& shape = entry->second;
  if (!is_new) return shape;
  shape.id = shapes_.size() - 1;
  const bool exclusive = is_exclusive(request, config_);
  for (const auto& group : request.groups) {
    const auto& nodes = nodes_passing({request, group, terms, machine_, config_});
    const bool one_each = group.whole_node || (group.by_node && config_.exact_node.value && !nodes.filter->host);
    const Amount most = group.max_per_node > 0 ? std::min(group.max_per_node, group.count) : group.count;
    shape.parts.push_back({.group = &group,
                           .nodes = &nodes,
                           .need = machine_.amounts_of(group.each),
                           .most_per_node = one_each ? 1 : most,
                           .own_nodes = group.whole_node || (group.by_node && config_.exact_node.value),
                           .exclusive = exclusive || group.whole_node});
    shape.procs = std::min(shape.procs + (group.count * fewest_procs(group, nodes)), max_procs_per_job);
    shape.lacks_reservation = nodes.filter->confined_to && nodes.filter->confined_to->empty();
  }
  return shape;
}

Amount ShapeCatalogue::fewest_procs(const TaskGroup& group, const NodeSet& nodes) const {
  if (!group.whole_node || nodes.all.empty()) return group.each.procs();
  const auto smallest = std::ranges::min(nodes.all, {}, [&](NodeIndex node) { return machine_.procs(node); });
  return std::max(group.each.procs(), machine_.procs(smallest));
}

const NodeSet& ShapeCatalogue::nodes_passing(NodeFilter wanted) {
  const auto [entry, is_new] = node_sets_.try_emplace(std::move(wanted));
  const auto& filter = entry->first;
  auto& set = entry->second;
  if (!is_new) return set;
  set.filter = &filter;
  const auto consider = [&](NodeIndex node) {
    if (filter.check(node, machine_, config_).obstacle == Obstacle::none) set.all.push_back(node);
  };
  if (filter.host) {
    consider(*filter.host);
  } else {
    std::ranges::for_each(machine_.order(), consider);
  }
  // A reservation draws the jobs that it admits, which leaves the open nodes to the rest.
  std::ranges::stable_partition(set.all, [&](NodeIndex node) { return !machine_.reservations(node).empty(); });
  std::ranges::copy_if(set.all, std::back_inserter(set.in_service),
                       [&](NodeIndex node) { return machine_.nodes()[node].in_service(); });
  return set;
}

}  // namespace lanai

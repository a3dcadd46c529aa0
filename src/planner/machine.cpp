#include "planner/machine.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/error.hpp"
#include "base/pattern.hpp"
#include "base/size.hpp"

namespace lanai {
namespace {

Amount largest(const NodeList& nodes, Name resource) {
  Amount most = 0;
  for (const auto& node : nodes) most = std::max(most, node.configured[resource]);
  return most;
}

// Maui's bands: up to 64 MB, up to 128 MB, ... up to 4 GB, and all the rest.
auto memory_band(const Node& node) {
  const auto megabytes = std::clamp<Amount>(node.configured[resource::memory] / megabyte, 64, 8192);
  return std::bit_ceil(static_cast<std::uint64_t>(megabytes));
}

// An expression that is too costly to decide keeps the node reserved: a reservation must not fail open.
bool covers(const NodeExpression& expression, const Node& node) {
  try {
    return expression.matches(node.name.view());
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

Machine::Machine(const Snapshot& cluster, const Config& config) : nodes_{cluster.nodes()} {
  choose_resources(cluster);
  measure_nodes();
  order_nodes(config.node_order);
  reserve_nodes(config);
}

Amounts Machine::amounts_of(const Resources& resources) const {
  Amounts amounts(resources_.size());
  std::ranges::transform(resources_, amounts.begin(), [&](Name name) { return resources[name]; });
  return amounts;
}

void Machine::choose_resources(const Snapshot& cluster) {
  for (const auto& job : cluster.jobs()) {
    if (job->state != JobState::queued) continue;
    for (const auto& group : job->request.groups) {
      for (const auto& [name, amount] : group.each) {
        if (std::ranges::find(resources_, name) == resources_.end()) resources_.push_back(name);
      }
    }
  }
  std::erase_if(resources_, [&](Name name) { return resource::is_size(name) && largest(nodes_, name) == 0; });
}

// A node that is down reports no sizes. It is taken to be as large as any, so that its return is hoped for.
void Machine::measure_nodes() {
  Amounts presumed(resources_.size());
  std::ranges::transform(resources_, presumed.begin(),
                         [&](Name name) { return resource::is_size(name) ? largest(nodes_, name) : 0; });
  capacity_.reserve(nodes_.size() * resources_.size());
  for (const auto& node : nodes_) {
    for (std::size_t place = 0; place < resources_.size(); ++place) {
      const Amount reported = node.configured[resources_[place]];
      capacity_.push_back(reported == 0 && !node.in_service() ? presumed[place] : reported);
    }
  }
}

void Machine::order_nodes(NodeOrder policy) {
  order_.resize(nodes_.size());
  std::iota(order_.begin(), order_.end(), 0);
  if (policy == NodeOrder::first_available) return;
  std::ranges::reverse(order_);
  if (policy == NodeOrder::last_available) return;
  std::ranges::stable_sort(order_, {}, [&](NodeIndex node) { return memory_band(nodes_[node]); });
}

void Machine::reserve_nodes(const Config& config) {
  reservations_.resize(nodes_.size());
  for (std::size_t place = 0; place < config.standing_reservations.size(); ++place) {
    std::vector<NodeExpression> expressions;
    for (const auto& text : config.standing_reservations[place].hosts.value) {
      expressions.emplace_back(text, config.anchored_node_expressions);
    }
    for (NodeIndex node = 0; node < nodes_.size(); ++node) {
      if (std::ranges::any_of(expressions, [&](const auto& each) { return covers(each, nodes_[node]); })) {
        reservations_[node].push_back(place);
      }
    }
  }
}

}  // namespace lanai

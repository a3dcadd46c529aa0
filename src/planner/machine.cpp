#include "planner/machine.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/contains.hpp"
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
std::size_t memory_band(const Node& node) {
  const auto megabytes = std::clamp<Amount>(node.configured[resource::memory] / megabyte, 64, 8192);
  return std::bit_ceil(static_cast<std::size_t>(megabytes));
}

// An expression that is too costly to decide keeps the node reserved: a reservation must not fail open.
bool covers(const NodeExpression& expression, const Node& node) {
  try {
    return expression.matches(node.name.view());
  } catch (const Error&) {
    return true;
  }
}

std::vector<NodeIndex> members(const StandingReservation& reservation, const NodeList& nodes, bool anchored) {
  std::vector<NodeIndex> found;
  for (const auto& text : reservation.hosts.value) {
    const NodeExpression expression{text, anchored};
    for (const auto& [name, index] : nodes.starting_with(expression.prefix())) {
      if (covers(expression, nodes[index])) found.push_back(index);
    }
  }
  return found;
}

void for_each_resource(const Job& job, const auto& visit) {
  if (job.state != JobState::queued) return;
  for (const auto& group : job.request.groups) {
    for (const auto& [name, amount] : group.each) visit(name);
  }
}

}  // namespace

Machine::Machine(const Snapshot& cluster, const Config& config, std::vector<Name> asked)
    : nodes_{cluster.shared_nodes()}, asked_{std::move(asked)} {
  choose_resources(cluster);
  number_nodes(config);
  measure_nodes();
}

std::optional<Position> Machine::find(Name name) const {
  const auto index = nodes_->find(name);
  return index ? std::optional{positions_[*index]} : std::nullopt;
}

void Machine::add_nodes_of(const Allocation& allocation, NodeSet& nodes) const {
  for (const auto& share : allocation) {
    if (const auto node = find(share.node)) nodes.insert(*node);
  }
}

bool Machine::is_made_for(const Job& job) const {
  bool known = true;
  for_each_resource(job, [&](Name name) { known = known && contains(asked_, name); });
  return known;
}

Amounts Machine::amounts_of(const Resources& resources) const {
  Amounts amounts(resources_.size());
  std::ranges::transform(resources_, amounts.begin(), [&](Name name) { return resources[name]; });
  return amounts;
}

void Machine::choose_resources(const Snapshot& cluster) {
  if (asked_.empty()) asked_.push_back(resource::procs);
  for (const auto& job : cluster.jobs()) {
    for_each_resource(*job, [&](Name name) {
      if (!contains(asked_, name)) asked_.push_back(name);
    });
  }
  std::ranges::copy_if(asked_, std::back_inserter(resources_),
                       [&](Name name) { return !resource::is_size(name) || largest(*nodes_, name) > 0; });
}

void Machine::number_nodes(const Config& config) {
  std::vector<std::vector<NodeIndex>> reservations;
  std::vector<std::pair<bool, std::size_t>> ranks(nodes_->size(), {true, 0});
  for (const auto& reservation : config.standing_reservations) {
    reservations.push_back(members(reservation, *nodes_, config.anchored_node_expressions));
    for (const auto index : reservations.back()) ranks[index].first = false;
  }
  for (NodeIndex index = 0; index < ranks.size() && config.node_order == NodeOrder::min_resource; ++index) {
    ranks[index].second = memory_band((*nodes_)[index]);
  }
  indexes_.resize(nodes_->size());
  std::iota(indexes_.begin(), indexes_.end(), 0);
  if (config.node_order != NodeOrder::first_available) std::ranges::reverse(indexes_);
  std::ranges::stable_sort(indexes_, {}, [&](NodeIndex index) { return ranks[index]; });

  positions_.resize(indexes_.size());
  for (Position node = 0; node < indexes_.size(); ++node) positions_[indexes_[node]] = node;
  for (const auto& indexes : reservations) {
    auto& nodes = reservations_.emplace_back();
    for (const auto index : indexes) {
      nodes.insert(positions_[index]);
      reserved_.insert(positions_[index]);
    }
  }
}

// A node that is down reports no sizes. It is taken to be as large as any, so that its return is hoped for.
void Machine::measure_nodes() {
  Amounts presumed(resources_.size());
  std::ranges::transform(resources_, presumed.begin(),
                         [&](Name name) { return resource::is_size(name) ? largest(*nodes_, name) : 0; });
  capacity_.reserve(indexes_.size() * resources_.size());
  for (Position position = 0; position < indexes_.size(); ++position) {
    const auto& data = node(position);
    for (std::size_t place = 0; place < resources_.size(); ++place) {
      const Amount reported = data.configured[resources_[place]];
      capacity_.push_back(reported == 0 && !data.in_service() ? presumed[place] : reported);
    }
    all_.insert(position);
    in_service_.set(position, data.in_service());
    if (data.state != NodeState::up || data.unaccounted_procs > 0) hindered_.push_back(position);
  }
}

}  // namespace lanai

#include "planner/node_filter.hpp"

#include <algorithm>

#include "base/contains.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"

namespace lanai {
namespace {

// Jobs name a reservation as showres does, with the numbers of its period: maint.0.0.
bool is_named(const StandingReservation& reservation, Name name) {
  const auto own = reservation.name.view();
  return name.empty() || name == reservation.name ||
         (name.view().starts_with(own) && name.view().substr(own.size()).starts_with('.'));
}

// A node that is down does not say what it runs.
bool differs(Name wanted, Name has, const Node& node) {
  return !equal_ignoring_case(wanted.view(), has.view()) && (node.in_service() || !has.empty());
}

NodeSet serving(const Queue& queue, const Machine& machine) {
  NodeSet nodes;
  for (const auto host : queue.hosts) {
    for (const auto& [name, index] : machine.nodes().with_short_name_of(host)) {
      if (same_host(host.view(), machine.nodes()[index].name.view())) nodes.insert(machine.position_of(index));
    }
  }
  return nodes;
}

}  // namespace

NodeFilter::NodeFilter(const Request& request, const TaskGroup& group, const Terms& terms, const Machine& machine,
                       const Config& config)
    : host{group.host.empty() ? std::nullopt : machine.find(group.host)},
      features{group.features},
      arch{request.arch},
      opsys{request.opsys},
      access{terms.access},
      may_time_share{request.single_node},
      exact_procs{config.exact_proc.value && group.by_node && !host ? group.each.procs() : 0} {
  if (!host && !group.host.empty()) features.push_back(group.host);
  if (request.needs_reservation) confined_to = request.reservation;
}

std::size_t NodeFilter::hash() const {
  std::size_t seed = 0;
  mix_hash(seed, host, arch, opsys, access, exact_procs, confined_to);
  for (const auto feature : features) mix_hash(seed, feature);
  return seed;
}

std::size_t NodeSieve::QuestionHash::operator()(const Question& question) const {
  std::size_t seed = 0;
  std::apply([&](const auto&... parts) { mix_hash(seed, parts...); }, question);
  return seed;
}

const Selection& NodeSieve::select(NodeFilter wanted) {
  const auto [entry, is_new] = selections_.try_emplace(std::move(wanted));
  auto& [filter, selection] = *entry;
  if (!is_new) return selection;
  selection.filter = &filter;
  selection.nodes = candidates(filter);
  for (const auto& each : bars(filter)) selection.nodes.erase(*each.nodes);
  selection.size = selection.nodes.count_among(machine_.all());
  selection.size_in_service = selection.nodes.count_among(machine_.in_service());
  selection.lacks_reservation = filter.confined_to && reservations_open_to(filter).empty();
  return selection;
}

NodeSet NodeSieve::candidates(const NodeFilter& filter) const {
  if (!filter.host) return machine_.all();
  NodeSet one;
  one.insert(*filter.host);
  return one;
}

// `variant` tells apart the questions that have the same finding.
Bar NodeSieve::bar(Finding finding, Amount variant, const auto& fails) {
  const auto [entry, is_new] = answers_.try_emplace({finding.obstacle, finding.subject, variant});
  if (is_new) machine_.all().for_each(NodeSet::unmasked, [&](Position node) { entry->second.set(node, fails(node)); });
  return {finding, &entry->second};
}

std::vector<Bar> NodeSieve::bars(const NodeFilter& filter) {
  std::vector<Bar> all;
  all.reserve(config_.standing_reservations.size() + 4);
  const auto refuse = [&](Obstacle obstacle, Name subject, const auto& fails, Amount variant = 0) {
    all.push_back(bar({obstacle, subject}, variant, [&](Position node) { return fails(machine_.node(node)); }));
  };
  const auto require = [&](Obstacle obstacle, const std::vector<Name>& features) {
    for (const auto each : features)
      refuse(obstacle, each, [&](const Node& node) { return !contains(node.features, each); });
  };
  const auto& [host, features, arch, opsys, access, may_time_share, exact_procs, confined_to] = filter;
  const auto* queue = access->queue;
  require(Obstacle::feature, features);
  if (queue != nullptr) require(Obstacle::queue_feature, queue->features);
  if (!arch.empty()) refuse(Obstacle::arch, arch, [&](const Node& node) { return differs(arch, node.arch, node); });
  if (!opsys.empty())
    refuse(Obstacle::opsys, opsys, [&](const Node& node) { return differs(opsys, node.opsys, node); });
  if (queue != nullptr && !queue->hosts.empty()) {
    std::optional<NodeSet> hosts;
    all.push_back(bar({Obstacle::queue_hosts, queue->name}, 0, [&](Position node) {
      return !(hosts ? *hosts : hosts.emplace(serving(*queue, machine_))).contains(node);
    }));
  }
  if (!may_time_share) refuse(Obstacle::time_shared, {}, [](const Node& node) { return node.time_shared; });
  if (exact_procs != 0) {
    refuse(
        Obstacle::exact_procs, {}, [&](const Node& node) { return node.configured.procs() != exact_procs; },
        exact_procs);
  }
  for (std::size_t place = 0; place < config_.standing_reservations.size(); ++place) {
    if (access->admitted[place]) continue;
    all.push_back(
        {{Obstacle::standing_reservation, config_.standing_reservations[place].name}, &machine_.reservation(place)});
  }
  if (confined_to) {
    const auto places = reservations_open_to(filter);
    all.push_back(bar({Obstacle::outside_reservation, *confined_to}, access->number, [&](Position node) {
      return std::ranges::none_of(places,
                                  [&](std::size_t place) { return machine_.reservation(place).contains(node); });
    }));
  }
  return all;
}

std::vector<std::size_t> NodeSieve::reservations_open_to(const NodeFilter& filter) const {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < config_.standing_reservations.size(); ++place) {
    const bool named = is_named(config_.standing_reservations[place], filter.confined_to.value_or(Name{}));
    if (named && filter.access->admitted[place]) places.push_back(place);
  }
  return places;
}

}  // namespace lanai

#include "planner/node_filter.hpp"

#include <algorithm>

#include "base/contains.hpp"
#include "base/hash.hpp"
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

Name first_missing(const std::vector<Name>& features, const Node& node) {
  const auto missing = std::ranges::find_if(features, [&](Name each) { return !contains(node.features, each); });
  return missing != features.end() ? *missing : Name{};
}

bool serves(const Node& node, const Queue& queue) {
  return queue.hosts.empty() ||
         std::ranges::any_of(queue.hosts, [&](Name host) { return same_host(host.view(), node.name.view()); });
}

}  // namespace

NodeFilter::NodeFilter(const Request& request, const TaskGroup& group, const Terms& terms, const Machine& machine,
                       const Config& config)
    : host{group.host.empty() ? std::nullopt : machine.nodes().find(group.host)},
      features{group.features},
      arch{request.arch},
      opsys{request.opsys},
      may_time_share{request.single_node},
      exact_procs{config.exact_proc.value && group.by_node && !host ? group.each.procs() : 0},
      admitted_to{terms.reservations} {
  if (!host && !group.host.empty()) features.push_back(group.host);
  if (terms.queue != nullptr && !(terms.queue->features.empty() && terms.queue->hosts.empty())) queue = terms.queue;
  if (!request.needs_reservation) return;
  confined_to = admitted_to;
  std::erase_if(*confined_to,
                [&](std::size_t place) { return !is_named(config.standing_reservations[place], request.reservation); });
}

Finding NodeFilter::check(NodeIndex index, const Machine& machine, const Config& config) const {
  const auto& node = machine.nodes()[index];
  if (host && index != *host) return {Obstacle::other_host};
  if (const auto missing = first_missing(features, node); !missing.empty()) return {Obstacle::feature, missing};
  if (queue != nullptr) {
    const auto missing = first_missing(queue->features, node);
    if (!missing.empty()) return {Obstacle::queue_feature, missing};
  }
  // A node that is down does not say what it runs.
  const auto differs = [&](Name wanted, Name has) {
    return !wanted.empty() && !equal_ignoring_case(wanted.view(), has.view()) && (node.in_service() || !has.empty());
  };
  if (differs(arch, node.arch)) return {Obstacle::arch, arch};
  if (differs(opsys, node.opsys)) return {Obstacle::opsys, opsys};
  if (queue != nullptr && !serves(node, *queue)) return {Obstacle::queue_hosts, queue->name};
  if (node.time_shared && !may_time_share) return {Obstacle::time_shared};
  if (exact_procs != 0 && machine.procs(index) != exact_procs) return {Obstacle::exact_procs};
  const auto& reservations = machine.reservations(index);
  for (const auto place : reservations) {
    if (!contains(admitted_to, place))
      return {Obstacle::standing_reservation, config.standing_reservations[place].name};
  }
  if (confined_to && std::ranges::find_first_of(reservations, *confined_to) == reservations.end()) {
    return {Obstacle::outside_reservation};
  }
  return {};
}

std::size_t NodeFilter::hash() const {
  std::size_t seed = 0;
  mix_hash(seed, host, arch, opsys, queue, exact_procs);
  for (const auto feature : features) mix_hash(seed, feature);
  for (const auto place : admitted_to) mix_hash(seed, place);
  return seed;
}

}  // namespace lanai

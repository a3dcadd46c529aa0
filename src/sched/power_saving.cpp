#include "sched/power_saving.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "config/config.hpp"

namespace lanai {

// What one decision needs to know of a host.
struct PowerHost {
  Name name;
  bool saves_power = true;  // every vnode has POWERPOLICY=GREEN
  bool is_usable = true;    // no vnode is offline or down, apart from being switched off
  bool is_busy = false;     // it has a job, even a suspended one, or one that the poll does not yet or no longer show
  Instant needed = end_of_time;  // the earliest start of a job or a reservation on it
};

// One call of decide().
struct PowerSaving::Round {
  const PowerConfig& power;
  const PowerRecords& before;
  Instant now;
  Seconds lead;          // how long before it is needed a host is woken
  std::int64_t surplus;  // how many more hosts stand by, or will, than the site wants
  PowerDecision decision;
  std::vector<const PowerHost*> idle;  // the hosts of these two are not needed soon
  std::vector<const PowerHost*> off;
  std::map<Name, Instant> idle_since;
};

namespace {

// A host that is late in waking is planned as this far from ready.
constexpr Seconds lateness{30};

void lower_to(std::optional<Instant>& next, Instant time) { next = std::min(next.value_or(time), time); }

class Hosts {
 public:
  Hosts(const Snapshot& cluster, const Inventory& inventory) : nodes_{cluster.nodes()} {
    std::unordered_map<Name, std::size_t> by_name;
    for (NodeIndex index = 0; index < nodes_.size(); ++index) {
      const auto& node = nodes_[index];
      const auto [entry, is_new] = by_name.try_emplace(node.host_name(), all.size());
      auto& host = is_new ? all.emplace_back(PowerHost{node.host_name()}) : all[entry->second];
      of_node_.push_back(entry->second);
      host.saves_power = host.saves_power && inventory.policy(index).saves_power.value_or(false);
      host.is_usable = host.is_usable && node.in_service();
      host.is_busy = host.is_busy || node.unaccounted_procs > 0 || node.state == NodeState::overloaded;
    }
  }

  void note_jobs(const Snapshot& cluster, const SchedulerState& state) {
    const auto occupy = [&](const Allocation& allocation) {
      for (const auto& share : allocation) visit(share.node, [](PowerHost& host) { host.is_busy = true; });
    };
    for (const auto& job : cluster.jobs()) {
      if (job->state != JobState::finished) occupy(job->allocation);
    }
    for (const auto& [id, record] : state.jobs) {
      if (record->start) occupy(record->start->allocation);
    }
  }

  void note_needs(const Plan& plan) {
    for (const auto& verdict : plan.decisions.verdicts()) {
      if (const auto* starts = std::get_if<Starts>(&verdict)) need(starts->allocation, plan.now);
      if (const auto* preempts = std::get_if<Preempts>(&verdict)) need(preempts->allocation, plan.now);
      if (const auto* reserved = std::get_if<Reserved>(&verdict)) need(reserved->allocation, reserved->start);
    }
    if (!plan.reservations || all.empty()) return;
    for (const auto& reservation : *plan.reservations) {
      if (reservation.window.end > plan.now) need(reservation.nodes, reservation.window.start);
    }
  }

  std::vector<PowerHost> all;

 private:
  void need(const auto& shares, Instant from) {
    for (const auto& share : shares)
      visit(share.node, [&](PowerHost& host) { host.needed = std::min(host.needed, from); });
  }

  // An allocation may name a host that has vnodes, and not the vnodes.
  void visit(Name name, const auto& visitor) {
    const auto vnodes = nodes_.vnodes_on(name);
    if (const auto node = vnodes.empty() ? nodes_.find(name) : vnodes.front()) visitor(all[of_node_[*node]]);
  }

  const NodeList& nodes_;
  std::vector<std::size_t> of_node_;  // an index in `all`, by NodeIndex
};

Plan plan_with_all_on(const Snapshot& cluster, const PowerSaving::Pass& pass) {
  auto managers = cluster.managers();
  managers.front().unpowered.clear();
  return pass({cluster.shared_nodes(), cluster.queues(), cluster.jobs(), cluster.loads(), std::move(managers)});
}

}  // namespace

PowerRecords observe_power(const NodeList& nodes, const Config& config, PowerRecords records, Instant now) {
  if (records.empty()) return records;
  std::unordered_map<Name, NodeState> states;  // by host, the best of its vnodes'
  for (const auto& node : nodes) {
    if (!records.contains(node.host_name())) continue;
    auto& state = states.try_emplace(node.host_name(), node.state).first->second;
    state = std::min(state, node.state);
  }
  for (const auto& [host, reported] : states) {
    auto& [state, since] = records.at(host);
    const bool is_late = std::chrono::abs(now - since) > config.power.timeout;
    const bool is_down = reported == NodeState::down;
    if (!is_down && (state != PowerState::stopping || is_late)) {
      records.erase(host);
    } else if (is_down && state == PowerState::stopping) {
      state = PowerState::off;
    } else if (is_down && state == PowerState::waking && is_late) {
      state = PowerState::failed;
    }
  }
  return records;
}

bool PowerSaving::RateLimit::admits(std::int64_t rate, Instant now, std::optional<Instant>& next) {
  constexpr std::chrono::minutes minute{1};
  std::erase_if(times_, [&](Instant time) { return time + minute <= now || time > now; });
  if (std::ssize(times_) >= rate) {
    lower_to(next, times_.front() + minute);
    return false;
  }
  times_.push_back(now);
  return true;
}

std::shared_ptr<const NodeList> PowerSaving::with_nodes_up(const std::shared_ptr<const NodeList>& polled,
                                                           const std::vector<NodeIndex>& down) {
  if (down.empty()) return polled;
  if (polled == polled_ && down == down_) return shown_;
  std::vector<Node> nodes{polled->begin(), polled->end()};
  for (const auto index : down) nodes[index].state = NodeState::up;
  polled_ = polled;
  down_ = down;
  return shown_ = std::make_shared<const NodeList>(std::move(nodes));
}

std::shared_ptr<const Snapshot> PowerSaving::add_to(std::shared_ptr<const Snapshot> cluster, const Config& config,
                                                    const PowerRecords& records, Instant now) {
  if (records.empty()) return cluster;
  auto managers = cluster->managers();
  if (managers.empty()) managers.push_back({.manager = config.managers.front().tag});
  auto& unpowered = managers.front().unpowered;
  std::vector<NodeIndex> down;
  for (NodeIndex index = 0; index < cluster->nodes().size(); ++index) {
    const auto& node = cluster->nodes()[index];
    const auto record = records.find(node.host_name());
    if (record == records.end()) continue;
    const auto [state, since] = record->second;
    const auto boot_time = config.power.boot_time;
    const auto on_time = since + boot_time > now ? std::min(since, now) + boot_time : now + lateness;
    unpowered.push_back({node.name, state, since, state == PowerState::waking ? on_time : now + boot_time});
    if (node.state == NodeState::down && !node.offline_too && state != PowerState::failed &&
        config.power.has_programs())
      down.push_back(index);
  }
  std::ranges::sort(unpowered, std::less{}, &UnpoweredNode::node);
  return std::make_shared<const Snapshot>(with_nodes_up(cluster->shared_nodes(), down), cluster->queues(),
                                          cluster->jobs(), cluster->loads(), std::move(managers));
}

PowerDecision PowerSaving::decide(const Snapshot& cluster, const Plan& plan, const Pass& pass, const Config& config,
                                  const SchedulerState& state) {
  if (!inventory_ || !inventory_->is_of(cluster)) inventory_ = std::make_unique<Inventory>(cluster, config);
  Hosts hosts{cluster, *inventory_};
  hosts.note_jobs(cluster, state);
  const bool may_need_more =
      !cluster.unpowered().empty() && std::ranges::any_of(plan.decisions.verdicts(), is_eligible);
  may_need_more ? hosts.note_needs(plan_with_all_on(cluster, pass)) : hosts.note_needs(plan);

  // The next decision may be a poll away, so a host is woken that much sooner.
  Round round{.power = config.power,
              .before = state.power,
              .now = plan.now,
              .lead = config.power.boot_time + config.poll_interval,
              .surplus = -config.power.standby,
              .decision = {.records = state.power}};
  for (const auto& host : hosts.all) {
    if (host.is_usable) review(host, round);
  }
  idle_since_ = std::move(round.idle_since);
  for (const auto* host : round.off | std::views::take(std::max<std::int64_t>(-round.surplus, 0))) wake(*host, round);
  switch_idle_hosts_off(round);
  return std::move(round.decision);
}

// Wakes the host if it is wanted, and otherwise notes it as idle or off.
void PowerSaving::review(const PowerHost& host, Round& round) {
  const auto now = round.now;
  const auto record = round.before.find(host.name);
  const bool may_be_off = host.saves_power && round.power.idle_time > Seconds{0};
  const bool is_wanted = !may_be_off || host.is_busy || host.needed <= now + round.lead;
  const bool is_off = record != round.before.end() && record->second.state == PowerState::off;
  if (is_wanted) {
    if (is_off) wake(host, round);
  } else if (is_off) {
    round.off.push_back(&host);
    if (host.needed < end_of_time) lower_to(round.decision.next, host.needed - round.lead);
  } else if (record == round.before.end()) {
    const auto known = idle_since_.find(host.name);
    round.idle_since[host.name] = known != idle_since_.end() ? std::min(known->second, now) : now;
    ++round.surplus;
    if (host.needed > now + round.lead + round.power.idle_time) round.idle.push_back(&host);
  } else if (record->second.state == PowerState::waking) {
    ++round.surplus;
  }
}

void PowerSaving::wake(const PowerHost& host, Round& round) {
  if (!switched_on_.admits(round.power.rate, round.now, round.decision.next)) return;
  round.decision.switch_on.push_back(host.name);
  round.decision.records[host.name] = {PowerState::waking, round.now};
}

void PowerSaving::switch_idle_hosts_off(Round& round) {
  auto& decision = round.decision;
  for (const auto* host : round.idle) {
    if (round.surplus <= 0) return;
    const auto due = idle_since_.at(host->name) + round.power.idle_time;
    if (due > round.now) lower_to(decision.next, due);
    if (due > round.now || !switched_off_.admits(round.power.rate, round.now, decision.next)) continue;
    decision.switch_off.push_back(host->name);
    decision.records[host->name] = {PowerState::stopping, round.now};
    --round.surplus;
  }
}

}  // namespace lanai

#include "sched/policy/limits.hpp"

#include <algorithm>
#include <cmath>

#include "base/contains.hpp"
#include "config/config.hpp"

namespace lanai {
namespace {

// Larger than any real limit, and small enough to sum over thousands of jobs without overflow.
constexpr Amount largest_amount = Amount{1} << 50;

// The QOS's override of a limit, or null. The last configuration line wins.
const Sourced<Limit>* override_of(const CredentialPolicy& qos, Scope scope, const Measure& measure) {
  const Sourced<Limit>* found = nullptr;
  for (const auto& rule : qos.overrides) {
    if (rule.limit && rule.scope == scope && rule.measure == measure) found = &*rule.limit;
  }
  return found;
}

// Visits the limits of `who` that apply to a job, the most specific first: the credential's own before those of
// [DEFAULT], and a two-dimensional limit that names its second credential before one that applies to each.
void for_each_rule(const Config& config, Credential who, const Credentials& granted, const auto& visit) {
  for (const auto name : {who.name, default_name}) {
    const auto& rules = config.credentials.of({who.kind, name}).limits;
    for (const bool for_each : {false, true}) {
      for (const auto& rule : rules) {
        const auto other = granted[rule.and_also.kind];
        const bool bears = for_each ? rule.and_also.name.empty() : rule.and_also == other;
        if (rule.limit && bears && !other.name.empty())
          visit(LimitKey{who, other, rule.measure, rule.scope}, *rule.limit);
      }
    }
  }
}

// The user, group or project by which the limit counts a job.
Name counted_name(const RunLimit& limit, const Credentials& credentials) {
  switch (limit.per) {
    case RunLimit::Per::user: return credentials.user;
    case RunLimit::Per::group: return credentials.group;
    case RunLimit::Per::project: return credentials.project;
    case RunLimit::Per::all: break;
  }
  return {};
}

LimitKey limit_key_for(const RunLimit& limit, const Credentials& credentials) {
  LimitKey limit_key{.who = limit.queue.empty() ? whole_system : credentials[CredentialKind::queue],
                     .measure = limit.measure,
                     .manager = credentials.manager};
  if (limit.per == RunLimit::Per::project) limit_key.project = credentials.project;
  if (limit.per == RunLimit::Per::user || limit.per == RunLimit::Per::group)
    limit_key.and_also = std::exchange(
        limit_key.who, credentials[limit.per == RunLimit::Per::user ? CredentialKind::user : CredentialKind::group]);
  return limit_key;
}

Amount nodes_named(const Demand& demand) {
  const auto resized = demand.request->at_width(demand.procs);
  return (resized ? *resized : *demand.request).node_count();
}

std::vector<Bound> system_bounds(const Config& config, const CredentialPolicy& qos) {
  std::vector<Bound> bounds;
  const auto add = [&](Quantity what, const Sourced<Amount>& limit) {
    if (override_of(qos, Scope::one_job, {what}) == nullptr) bounds.push_back({{what}, limit});
  };
  if (config.max_procs_per_job) add(Quantity::procs, *config.max_procs_per_job);
  if (const auto& longest = config.max_walltime) add(Quantity::walltime, {longest->value.count(), longest->origin});
  if (config.max_proc_seconds_per_job) add(Quantity::proc_seconds, *config.max_proc_seconds_per_job);
  for (const auto& rule : qos.overrides) {
    if (!rule.limit || override_of(qos, Scope::one_job, rule.measure) != &*rule.limit) continue;
    bounds.push_back({rule.measure, {rule.limit->value.hard, rule.limit->origin}});
  }
  return bounds;
}

}  // namespace

bool counts_against(const LimitKey& limit_key, const Credentials& granted, const Config& config) {
  const auto who = limit_key.who;
  const bool is_of_who = who.kind == CredentialKind::share_node ? contains(config.share_tree.nodes_above(granted), who)
                                                                : granted.include(who);
  return is_of_who && granted.include(limit_key.and_also) &&
         granted.manager == limit_key.manager.value_or(granted.manager) &&
         (limit_key.project.empty() || granted.project == limit_key.project);
}

Usage::Usage(const Config& config, const Inventory& inventory) : config_{config}, inventory_{inventory} {
  for (const auto& [who, policy] : config.credentials.all()) {
    for (const auto& rule : policy.overrides) {
      const std::pair key{rule.scope, rule.measure};
      const bool limits = rule.limit && rule.limit->value.at(LimitLevel::soft) != unlimited;
      if (limits && rule.scope != Scope::one_job && !contains(overridden_, key)) overridden_.push_back(key);
    }
  }
  std::ranges::sort(overridden_, {},
                    [](const auto& key) { return std::tuple{key.first, key.second.what, key.second.resource.view()}; });
}

Limits Usage::limits_of(const Credentials& granted, const Queue* queue) {
  Limits limits{.system_bounds = system_bounds(config_, config_.credentials.of(granted[CredentialKind::qos]))};
  for (const auto kind : credential_kinds) {
    if (!granted[kind].name.empty()) add_configured(granted[kind], granted, limits);
  }
  for (const auto node : config_.share_tree.nodes_above(granted)) add_configured(node, granted, limits);
  if (queue == nullptr) return limits;
  const auto in_class = granted[CredentialKind::queue];
  const auto* lifted =
      override_of(config_.credentials.of(granted[CredentialKind::qos]), Scope::running, {Quantity::jobs});
  for (const auto& [maximum, other] :
       {std::pair{queue->max_jobs, whole_system}, {queue->max_jobs_per_user, granted[CredentialKind::user]}}) {
    if (maximum)
      add({in_class, other}, lifted != nullptr ? *lifted : Sourced<Limit>{{.hard = maximum->value}, maximum->origin},
          limits);
  }
  if (queue->max_nodes_per_job) limits.bounds.push_back({{Quantity::nodes}, *queue->max_nodes_per_job});
  if (queue->max_procs_per_job) limits.bounds.push_back({{Quantity::procs}, *queue->max_procs_per_job});
  return limits;
}

// A limit that names a user, group or project replaces the generic limit for each of them, even if it is higher.
void Usage::add_server_limits(std::span<const RunLimit> all, const Credentials& granted, Limits& limits) {
  std::vector<std::pair<LimitKey, bool>> named;  // each with whether it is soft
  for (const bool generic : {false, true}) {
    for (const auto& limit : all) {
      const auto name = counted_name(limit, granted);
      const bool covers = generic ? limit.name.empty() && (limit.per == RunLimit::Per::all || !name.empty())
                                  : !limit.name.empty() && limit.name == name;
      if (!covers || (!limit.queue.empty() && limit.queue != granted.queue)) continue;
      const auto limit_key = limit_key_for(limit, granted);
      const std::pair kind{limit_key, limit.is_soft};
      if (!generic) named.push_back(kind);
      if (!generic || !contains(named, kind)) add_server_limit(limit, limit_key, limits);
    }
  }
}

void Usage::add_server_limit(const RunLimit& limit, const LimitKey& limit_key, Limits& limits) {
  if (limit.is_soft) {
    limits.server_soft.push_back({limit.measure, limit.most, watch(limit_key, limits), !limit.queue.empty()});
  } else {
    add(limit_key, {{.hard = limit.most}, limit.origin}, limits);
  }
}

// If any QOS overrides a limit, every job must be counted for that limit, even a job that it does not restrict.
void Usage::add_configured(Credential who, const Credentials& granted, Limits& limits) {
  const auto& qos = config_.credentials.of(granted[CredentialKind::qos]);
  const bool can_be_overridden = who != whole_system && who.kind != CredentialKind::share_node;
  std::vector<LimitKey> seen;
  const auto take = [&](const LimitKey& limit_key, const Sourced<Limit>& limit) {
    if (contains(seen, limit_key)) return;
    seen.push_back(limit_key);
    if (limit_key.scope == Scope::one_job) {
      limits.bounds.push_back({limit_key.measure, {limit.value.hard, limit.origin}});
      return;
    }
    const auto* instead = can_be_overridden ? override_of(qos, limit_key.scope, limit_key.measure) : nullptr;
    add(limit_key, instead != nullptr ? *instead : limit, limits);
  };
  for_each_rule(config_, who, granted, take);
  if (!can_be_overridden) return;
  for (const auto& [scope, measure] : overridden_) take({who, whole_system, measure, scope}, {});
}

std::size_t Usage::add(const LimitKey& limit_key, const Sourced<Limit>& limit, Limits& limits) {
  const auto [index, is_new] = indexes_.try_emplace(limit_key, counters_.size());
  if (is_new) {
    counters_.emplace_back();
    keys_.emplace_back().edit() = limit_key;
  }
  auto& throttles = limit_key.scope == Scope::running ? limits.running : limits.waiting;
  const bool charged = std::ranges::count(throttles, index->second, &Throttle::counter) == 0;
  throttles.push_back({limit_key, limit, index->second, charged});
  has_soft_limits_ = has_soft_limits_ || limit.value.soft.has_value();
  has_limits_on_waiting_ = has_limits_on_waiting_ || limit_key.scope != Scope::running;
  return index->second;
}

Amount Usage::other_amount(const Measure& measure, const Demand& demand) const {
  const auto resized = demand.request->at_width(demand.procs);
  const auto& request = resized ? *resized : *demand.request;
  Amount amount = demand.time.count();
  if (measure.what == Quantity::nodes) amount = request.fixed_node_count(config_.exact_node.value);
  if (measure.what == Quantity::requested_nodes) amount = std::max<Amount>(request.node_count(), 1);
  if (measure.what == Quantity::proc_seconds) {
    const bool by_node = config_.nodes.count_node_seconds && config_.nodes.access.value == NodeAccess::single_job;
    amount *= by_node ? std::max<Amount>(request.node_count(), 1) : demand.procs;
  }
  if (measure.what == Quantity::equivalents) {
    amount = std::llround(
        std::min(inventory_.equivalents(request, demand.procs) * parts_of_equivalent, double{largest_amount}));
  }
  if (measure.what == Quantity::resource) {
    amount = std::min(request.total(measure.resource), largest_amount) + request.constraints->generic[measure.resource];
    amount = std::max(amount, request.constraints->totals[measure.resource]);
  }
  return std::min(amount, largest_amount);
}

std::optional<ProcsAllowed> Usage::procs_allowed(std::span<const Throttle> throttles) const {
  ProcsAllowed allowed;
  for (const auto& throttle : throttles) {
    const auto what = throttle.limit_key.measure.what;
    if (what != Quantity::jobs && what != Quantity::procs) return std::nullopt;
    const auto at = [&](LimitLevel level) {
      const Amount left = throttle.limit.value.at(level) - used(throttle, level);
      if (what == Quantity::jobs) return left > 0 ? unlimited : Amount{-1};
      return throttle.limit_key.manager ? std::max<Amount>(left, 0) : left;  // see broken_by()
    };
    allowed = {std::min(allowed.soft, at(LimitLevel::soft)), std::min(allowed.hard, at(LimitLevel::hard))};
  }
  return allowed;
}

OverLimit Usage::verdict_on(const Throttle& throttle, const Demand& demand, LimitLevel level) const {
  return {.limit_key = keys_[throttle.counter],
          .level = level,
          .used = used(throttle, level),
          .wanted = amount(throttle.limit_key.measure, demand),
          .limit = throttle.limit.value.at(level),
          .origin = throttle.limit.origin};
}

std::optional<OverLimit> Usage::check(std::span<const Throttle> throttles, const Demand& demand,
                                      LimitLevel level) const {
  const auto* throttle = broken_by(throttles, demand, level);
  return throttle != nullptr ? std::optional{verdict_on(*throttle, demand, level)} : std::nullopt;
}

// For a bound on nodes, a job counts the nodes that it requests, even if it would be packed onto fewer.
std::optional<OverBound> Usage::check(std::span<const Bound> bounds, const Demand& demand) const {
  for (const auto& [measure, limit] : bounds) {
    const Amount wanted = measure.what == Quantity::nodes ? nodes_named(demand) : amount(measure, demand);
    if (wanted > limit.value) return OverBound{measure, wanted, limit.value, limit.origin};
  }
  return std::nullopt;
}

bool Usage::is_above_soft_limit(std::span<const Throttle> throttles) const {
  return std::ranges::any_of(
      throttles, [&](const Throttle& each) { return used_at(each.counter) > each.limit.value.at(LimitLevel::soft); });
}

}  // namespace lanai

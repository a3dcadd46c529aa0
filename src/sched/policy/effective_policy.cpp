#include "sched/policy/effective_policy.hpp"

#include <algorithm>

#include "base/contains.hpp"
#include "sched/policy/grants.hpp"

namespace lanai {
namespace {

// Without a configured default, a job that requests no walltime gets the longest allowed, so no limit rejects it.
void set_default_walltime(const Config& config, EffectivePolicy& terms) {
  for (const auto kind : {CredentialKind::qos, CredentialKind::queue}) {
    if (const auto* set = config.credentials.find(terms.credentials[kind], &CredentialPolicy::default_walltime)) {
      terms.default_walltime = set->value;
      return;
    }
  }
  const auto in_maui = config.max_walltime ? config.max_walltime->value : unlimited_walltime;
  terms.default_walltime = in_maui;
  for (const auto* bounds : {&terms.limits.bounds, &terms.limits.system_bounds}) {
    for (const auto& [measure, limit] : *bounds) {
      if (measure.what == Quantity::walltime)
        terms.default_walltime = std::min(terms.default_walltime, Seconds{limit.value});
    }
  }
  terms.default_is_enforced = config.max_walltime && terms.default_walltime == in_maui;
}

}  // namespace

std::optional<std::size_t> bucket_of(const Config& config, Name qos) {
  const auto& buckets = config.buckets;
  auto found =
      std::ranges::find_if(buckets, [&](const Bucket& each) { return each.qos && contains(each.qos->value, qos); });
  if (found == buckets.end()) found = std::ranges::find_if(buckets, [](const Bucket& each) { return !each.qos; });
  return found != buckets.end() ? std::optional{static_cast<std::size_t>(found - buckets.begin())} : std::nullopt;
}

EffectivePolicies::EffectivePolicies(const Snapshot& cluster, const Config& config, const Inventory& inventory)
    : usage{config, inventory},
      shares{config},
      priorities{config, usage, shares},
      queues_{cluster.queues()},
      config_{config} {
  for (const auto& each : cluster.managers()) rules_.emplace(each.manager, each.rules);
}

bool EffectivePolicies::is_for(const Snapshot& cluster) const {
  return cluster.queues() == queues_ && cluster.managers().size() == rules_.size() &&
         std::ranges::all_of(cluster.managers(), [&](const ManagerInfo& each) {
           const auto known = rules_.find(each.manager);
           return known != rules_.end() && known->second == each.rules;
         });
}

const EffectivePolicy& EffectivePolicies::of(const Credentials& credentials) {
  const auto [entry, is_new] = terms_.try_emplace(credentials);
  auto& terms = entry->second;
  if (!is_new) return terms;
  terms.number = terms_.size() - 1;
  terms.credentials = grant(config_, credentials);
  terms.qos_denied = terms.credentials.qos != credentials.qos && config_.known_qos.contains(credentials.qos) &&
                     !contains(allowed_qos(config_, terms.credentials).names, credentials.qos);
  terms.queue = queue_of(queues_, credentials);
  terms.flags = flags_of(config_, terms.credentials);
  terms.limits = usage.limits_of(terms.credentials, terms.queue);
  if (const auto rules = rules_.find(credentials.manager); rules != rules_.end()) {
    usage.add_server_limits(rules->second.limits, terms.credentials, terms.limits);
    terms.scheduling = rules->second.scheduling;
    for (const auto& rule : rules->second.unapplied) {
      if (config_.blocks_for(rule) && rule.nodes.empty() && (rule.queue.empty() || rule.queue == credentials.queue))
        terms.blockers.push_back(&rule);
    }
  }
  terms.priority = priorities.terms_of(terms.credentials, terms.queue, terms.limits);
  for (const auto& share : terms.priority.shares) {
    if (share && shares.is_cap(*share) && !is_exempt(config_, terms.credentials)) terms.caps.push_back(*share);
  }
  terms.bucket = bucket_of(config_, terms.credentials.qos);
  set_default_walltime(config_, terms);
  return terms;
}

}  // namespace lanai

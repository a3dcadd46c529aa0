#include "policy/limits.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "policy/qos.hpp"

namespace lanai {
namespace {

Amount size_of(Quantity what, const Request& request, Amount procs, Seconds walltime) {
  switch (what) {
    case Quantity::procs: return procs;
    case Quantity::nodes: return request.node_count();
    case Quantity::walltime: return walltime.count();
    case Quantity::proc_seconds: return procs * walltime.count();
    case Quantity::jobs: break;
  }
  return 1;
}

Bound walltime_bound(const Sourced<Seconds>& limit) {
  return {Quantity::walltime, {limit.value.count(), limit.origin}};
}

}  // namespace

std::size_t Usage::MeterHash::operator()(const Meter& meter) const {
  std::size_t seed = 0;
  mix_hash(seed, meter.kind, meter.who, meter.user, meter.what);
  return seed;
}

std::vector<Throttle> Usage::throttles(const Config& config, const Queue* queue, const Credentials& credentials) {
  std::vector<Throttle> all;
  const auto add = [&](const Meter& meter, const Sourced<Limit>& limit) {
    const auto [place, is_new] = places_.try_emplace(meter, readings_.size());
    if (is_new) readings_.push_back(0);
    const bool charged = std::ranges::count(all, meter, &Throttle::meter) == 0;
    all.push_back({meter, limit, place->second, charged});
    has_soft_limits_ = has_soft_limits_ || limit.value.soft.has_value();
  };
  const auto add_configured = [&](const Meter& meter, Maybe<Limit> CredentialPolicy::* field) {
    if (const auto* limit = config.credentials.find(meter.kind, meter.who, field)) add(meter, *limit);
  };
  const auto add_imported = [&](const Meter& meter, const Maybe<Amount>& limit) {
    if (limit) add(meter, {{.hard = limit->value}, limit->origin});
  };
  for (const auto kind : credential_kinds) {
    const auto who = credential_of(credentials, kind);
    add_configured({kind, who, {}, Quantity::jobs}, &CredentialPolicy::max_jobs);
    add_configured({kind, who, {}, Quantity::procs}, &CredentialPolicy::max_procs);
  }
  const Meter in_class{CredentialKind::queue, credentials.queue, {}, Quantity::jobs};
  const Meter own_in_class{CredentialKind::queue, credentials.queue, credentials.user, Quantity::jobs};
  add_configured(own_in_class, &CredentialPolicy::max_jobs_per_user);
  add_configured({CredentialKind::queue, credentials.queue, credentials.user, Quantity::procs},
                 &CredentialPolicy::max_procs_per_user);
  if (queue != nullptr) {
    add_imported(in_class, queue->max_jobs);
    add_imported(own_in_class, queue->max_jobs_per_user);
  }
  return all;
}

std::optional<OverLimit> Usage::check(std::span<const Throttle> throttles, Amount procs, LimitLevel level) const {
  const auto* throttle = broken_by(throttles, procs, level);
  if (throttle == nullptr) return std::nullopt;
  const auto& meter = throttle->meter;
  return OverLimit{.kind = meter.kind,
                   .who = meter.who,
                   .per_user = !meter.user.empty(),
                   .what = meter.what,
                   .level = level,
                   .used = readings_[throttle->reading],
                   .wanted = throttle->amount_for(procs),
                   .limit = throttle->limit.value.at(level),
                   .origin = throttle->limit.origin};
}

std::vector<Bound> class_bounds(const Config& config, const Queue* queue, const Credentials& credentials) {
  std::vector<Bound> bounds;
  for (const auto kind : {CredentialKind::queue, CredentialKind::user, CredentialKind::group}) {
    const auto find = [&](auto field) {
      return config.credentials.find(kind, credential_of(credentials, kind), field);
    };
    if (const auto* limit = find(&CredentialPolicy::max_walltime)) bounds.push_back(walltime_bound(*limit));
    if (const auto* limit = find(&CredentialPolicy::max_nodes_per_job)) bounds.push_back({Quantity::nodes, *limit});
    if (const auto* limit = find(&CredentialPolicy::max_procs_per_job)) bounds.push_back({Quantity::procs, *limit});
  }
  if (queue == nullptr) return bounds;
  if (queue->max_nodes_per_job) bounds.push_back({Quantity::nodes, *queue->max_nodes_per_job});
  if (queue->max_procs_per_job) bounds.push_back({Quantity::procs, *queue->max_procs_per_job});
  return bounds;
}

std::vector<Bound> system_bounds(const Config& config) {
  std::vector<Bound> bounds;
  if (config.max_procs_per_job) bounds.push_back({Quantity::procs, *config.max_procs_per_job});
  if (config.max_walltime) bounds.push_back(walltime_bound(*config.max_walltime));
  if (config.max_proc_seconds_per_job) bounds.push_back({Quantity::proc_seconds, *config.max_proc_seconds_per_job});
  return bounds;
}

std::optional<OverBound> check_bounds(std::span<const Bound> bounds, const Request& request, Amount procs,
                                      Seconds walltime) {
  for (const auto& [what, limit] : bounds) {
    const Amount wanted = size_of(what, request, procs, walltime);
    if (wanted > limit.value) return OverBound{what, wanted, limit.value, limit.origin};
  }
  return std::nullopt;
}

}  // namespace lanai

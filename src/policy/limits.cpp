#include "policy/limits.hpp"

#include "base/hash.hpp"
#include "policy/qos.hpp"

namespace lanai {
namespace {

Amount amount_of(const Throttle& throttle, Amount procs) { return throttle.meter.what == Quantity::jobs ? 1 : procs; }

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
    all.push_back({meter, limit, place->second});
  };
  const auto add_configured = [&](const Meter& meter, Maybe<Limit> CredentialPolicy::* field) {
    if (const auto* limit = config.credentials.find(meter.kind, meter.who, field)) add(meter, *limit);
  };
  const auto add_imported = [&](const Meter& meter, const Maybe<Amount>& limit) {
    if (limit) add(meter, {{.hard = limit->value}, limit->origin});
  };
  for (const auto kind : credential_kinds) {
    const auto who = credential_of(credentials, kind);
    for (const auto user : {Name{}, credentials.user}) {
      const bool whole = user.empty();
      add_configured({kind, who, user, Quantity::jobs},
                     whole ? &CredentialPolicy::max_jobs : &CredentialPolicy::max_jobs_per_user);
      if (kind == CredentialKind::queue && queue != nullptr) {
        add_imported({kind, who, user, Quantity::jobs}, whole ? queue->max_jobs : queue->max_jobs_per_user);
      }
      add_configured({kind, who, user, Quantity::procs},
                     whole ? &CredentialPolicy::max_procs : &CredentialPolicy::max_procs_per_user);
      if (credentials.user.empty()) break;
    }
  }
  return all;
}

void Usage::charge(std::span<const Throttle> throttles, Amount procs, Amount sign) {
  const Throttle* previous = nullptr;
  for (const auto& throttle : throttles) {
    // maui.cfg and the queue may both limit one meter. Such throttles are neighbours.
    if (previous == nullptr || previous->reading != throttle.reading) {
      readings_[throttle.reading] += sign * amount_of(throttle, procs);
    }
    previous = &throttle;
  }
}

std::optional<OverLimit> Usage::check(std::span<const Throttle> throttles, Amount procs, LimitLevel level) const {
  for (const auto& throttle : throttles) {
    const Amount used = readings_[throttle.reading];
    const Amount wanted = amount_of(throttle, procs);
    const Amount limit = throttle.limit.value.at(level);
    if (used + wanted <= limit) continue;
    const auto& meter = throttle.meter;
    return OverLimit{meter.kind, meter.who, !meter.user.empty(),  meter.what, level, used,
                     wanted,     limit,     throttle.limit.origin};
  }
  return std::nullopt;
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

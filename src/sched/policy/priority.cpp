#include "sched/policy/priority.hpp"

#include <algorithm>
#include <cmath>

#include "base/size.hpp"
#include "config/config.hpp"
#include "sched/policy/adaptive.hpp"

namespace lanai {
namespace {

std::int64_t extra_weight(Factor factor, const CredentialPolicy& qos) {
  if (factor == Factor::queue_time) return qos.queue_time_weight;
  return factor == Factor::expansion ? qos.expansion_weight : 0;
}

// Whether the factor's capped value is constant for a job, or grows in proportion to its eligible time.
bool is_linear_factor(Factor factor, Weighting own) {
  if (factor == Factor::queue_time || factor == Factor::expansion) return own.cap <= 0;
  return component_of(factor) == Component::credential ||
         (component_of(factor) == Component::resources && factor != Factor::user_procs && factor != Factor::user_jobs);
}

// Whether the factor is the same for all jobs with the same credentials. If its component is summed as a whole, that
// must hold for all of the component's factors.
bool is_credential_factor(Factor factor, bool is_whole) {
  return component_of(factor) == Component::fairshare ||
         (!is_whole && (factor == Factor::user_procs || factor == Factor::user_jobs));
}

// 1 / (target - value)^2, which grows steeply near the target and stays at its maximum beyond it. 0 without a target.
double nearness(double target, double value) { return target > 0 ? std::pow(std::max(target - value, 0.0001), -2) : 0; }

double progress(Factor factor, Seconds run, const Demand& demand) {
  const auto procs = static_cast<double>(demand.procs);
  if (factor == Factor::time_run) return seconds_in(run);
  if (factor == Factor::consumed) return procs * seconds_in(run);
  if (factor == Factor::remaining) return procs * seconds_in(std::max(demand.time - run, Seconds{0}));
  return 100 * seconds_in(run) / seconds_in(demand.time);
}

std::int64_t with_overrides(std::int64_t priority, bool is_overdue, const JobRecord* record) {
  // Overdue jobs all get the highest priority, and so run oldest first. A negative priority is kept, as it may be meant
  // to block the job.
  if (is_overdue && priority >= 0) priority = static_cast<std::int64_t>(highest_priority);
  if (record == nullptr || !record->system_priority) return priority;
  const auto [value, relative] = *record->system_priority;
  return value + (relative ? priority : static_cast<std::int64_t>(highest_priority));
}

}  // namespace

std::int64_t priority_by_formula(double value, bool is_overdue, const JobRecord* record) {
  const auto whole = static_cast<std::int64_t>(std::floor(std::clamp(value, -highest_priority, highest_priority)));
  return with_overrides(whole, is_overdue, record);
}

std::int64_t fixed_priority(const Config& config, Credential who, const Queue* queue) {
  const auto set_for = [&](Name name) {
    const auto& priority = config.credentials.of({who.kind, name}).priority;
    return priority ? priority->value : 0;
  };
  auto priority = set_for(who.name);
  if (priority == 0 && who.kind == CredentialKind::queue && queue != nullptr) priority = queue->priority;
  if (priority == 0 && who.kind != CredentialKind::qos && !who.name.empty()) priority = set_for(default_name);
  return priority;
}

Priorities::Priorities(const Config& config, Usage& usage, Shares& shares)
    : config_{config},
      usage_{usage},
      shares_{shares},
      lowest_{config.priority.allow_negative || config.priority.reject_negative.value ? -highest_priority : 1} {
  std::optional<Component> last;
  for (const auto& info : factor_table) {
    const auto factor = info.factor;
    const auto adds_weight = [&](const auto& entry) { return extra_weight(factor, entry.second) != 0; };
    if (config.priority[factor].weight == 0 && std::ranges::none_of(config.credentials.all(), adds_weight)) continue;
    if (last != component_of(factor)) sums_.push_back({config.priority[last.emplace(component_of(factor))]});
    sums_.back().factors.emplace_back(factor, config.priority[factor]);
  }
  for (const auto& [weighting, factors] : sums_) {
    Sum linear{weighting};
    Sum credential{weighting};
    Sum other{weighting};
    // A cap applies to a component's whole sum, so a component that has one is not divided.
    const bool is_whole = weighting.cap > 0;
    for (const auto& [factor, own] : factors) {
      auto& varying = is_credential_factor(factor, is_whole) ? credential : other;
      (!is_whole && is_linear_factor(factor, own) ? linear : varying).factors.emplace_back(factor, own);
    }
    if (!credential.factors.empty()) credential_sums_.push_back(std::move(credential));
    if (!linear.factors.empty()) linear_sums_.push_back(std::move(linear));
    if (!other.factors.empty()) other_sums_.push_back(std::move(other));
  }
}

PriorityTerms Priorities::priority_terms(const Credentials& granted, const Queue* queue, Limits& limits) {
  const auto priority_of = [&](CredentialKind kind) {
    return CredentialPriority{static_cast<double>(fixed_priority(config_, granted[kind], queue)),
                              shares_.add_credential(granted[kind])};
  };
  PriorityTerms result{.user = priority_of(CredentialKind::user),
                       .group = priority_of(CredentialKind::group),
                       .account = priority_of(CredentialKind::account),
                       .queue = priority_of(CredentialKind::queue),
                       .qos = priority_of(CredentialKind::qos),
                       .tree_place = shares_.place_of(granted),
                       .qos_policy = &config_.credentials.of(granted[CredentialKind::qos])};
  const auto watch = [&](Factor factor, Quantity what) {
    return config_.priority[factor].weight != 0
               ? usage_.watch({.who = granted[CredentialKind::user], .measure = {what}}, limits)
               : 0;
  };
  result.user_procs = watch(Factor::user_procs, Quantity::procs);
  result.user_jobs = watch(Factor::user_jobs, Quantity::jobs);
  return result;
}

LinearPriority Priorities::linear_part_of(const PriorityInput& job) const {
  auto just_submitted = job;
  just_submitted.eligible_time = {};
  LinearPriority linear;
  for (const auto& [weighting, factors] : linear_sums_) {
    for (const auto& [factor, own] : factors) {
      linear.base += weighting.applied_to(weighted(factor, own, just_submitted));
      const auto weight =
          weighting.applied_to(static_cast<double>(own.weight + extra_weight(factor, *job.by_credentials.qos_policy)));
      if (factor == Factor::queue_time) linear.per_second += weight / 60;
      if (factor == Factor::expansion)
        linear.per_second += weight / seconds_in(std::max(job.demand.time, config_.priority.min_walltime));
    }
  }
  return linear;
}

double Priorities::sum_of(const std::vector<Sum>& sums, const PriorityInput& job) const {
  double total = 0;
  for (const auto& [weighting, factors] : sums) {
    double sum = 0;
    for (const auto& [factor, own] : factors) sum += weighted(factor, own, job);
    total += weighting.applied_to(sum);
  }
  return total;
}

std::int64_t Priorities::of(const PriorityInput& job, double parts) const {
  return with_overrides(rounded(parts + sum_of(other_sums_, job)), job.is_overdue, job.record);
}

std::vector<std::pair<Factor, double>> Priorities::factors_of(const PriorityInput& job) const {
  std::vector<std::pair<Factor, double>> all;
  for (const auto& sum : sums_) {
    for (const auto& [factor, own] : sum.factors) all.emplace_back(factor, weighted(factor, own, job));
  }
  return all;
}

double Priorities::weighted(Factor factor, Weighting weighting, const PriorityInput& job) const {
  return static_cast<double>(weighting.weight + extra_weight(factor, *job.by_credentials.qos_policy)) *
         weighting.capped(value(factor, job));
}

double Priorities::expansion(Seconds eligible_time, Seconds walltime) const {
  return seconds_in(eligible_time + walltime) / seconds_in(std::max(walltime, config_.priority.min_walltime));
}

double Priorities::value(Factor factor, const PriorityInput& job) const {
  const auto share_gap = [&](const CredentialPriority& credential) {
    return credential.share ? shares_.standings()[*credential.share].gap : 0;
  };
  switch (factor) {
    case Factor::user: return job.by_credentials.user.fixed;
    case Factor::group: return job.by_credentials.group.fixed;
    case Factor::account: return job.by_credentials.account.fixed;
    case Factor::queue: return job.by_credentials.queue.fixed;
    case Factor::qos: return job.by_credentials.qos.fixed;
    case Factor::user_share: return share_gap(job.by_credentials.user);
    case Factor::group_share: return share_gap(job.by_credentials.group);
    case Factor::account_share: return share_gap(job.by_credentials.account);
    case Factor::queue_share: return share_gap(job.by_credentials.queue);
    case Factor::qos_share: return share_gap(job.by_credentials.qos);
    case Factor::tree_share:
      return job.by_credentials.tree_place ? shares_.tree_factor(*job.by_credentials.tree_place) : 0;
    case Factor::queue_time: return seconds_in(job.eligible_time) / 60;
    case Factor::expansion: return expansion(job.eligible_time, job.demand.time);
    case Factor::bypasses: return job.record != nullptr ? static_cast<double>(job.record->bypasses) : 0;
    case Factor::soft_violation: return job.run && usage_.is_above_soft_limit(job.limits.running) ? 1 : 0;
    case Factor::brevity:
      return job.predicted_run != nullptr ? adaptive_factor(*job.predicted_run, job.demand.procs, job.demand.time,
                                                            job.eligible_time, *job.adaptive)
                                          : 0;
    case Factor::expansion_target:
      return nearness(job.by_credentials.qos_policy->expansion_target, expansion(job.eligible_time, job.demand.time));
    case Factor::queue_time_target:
      return nearness(seconds_in(job.by_credentials.qos_policy->queue_time_target), seconds_in(job.eligible_time));
    default: break;
  }
  if (component_of(factor) == Component::resources) return size(factor, job);
  return job.run ? progress(factor, *job.run, job.demand) : 0;
}

double Priorities::size(Factor factor, const PriorityInput& job) const {
  const auto amount = [&](Quantity what, Name resource = {}) {
    return static_cast<double>(usage_.amount({what, resource}, job.demand));
  };
  switch (factor) {
    case Factor::nodes: return amount(Quantity::nodes);
    case Factor::memory: return amount(Quantity::resource, resource::memory) / megabyte;
    case Factor::swap: return amount(Quantity::resource, resource::swap) / megabyte;
    case Factor::disk: return amount(Quantity::resource, resource::disk) / megabyte;
    case Factor::proc_seconds: return amount(Quantity::procs) * seconds_in(job.demand.time);
    case Factor::equivalents: return amount(Quantity::equivalents) / parts_of_equivalent;
    case Factor::walltime: return seconds_in(job.demand.time);
    case Factor::user_procs: return static_cast<double>(usage_.used_at(job.by_credentials.user_procs));
    case Factor::user_jobs: return static_cast<double>(usage_.used_at(job.by_credentials.user_jobs));
    default: return amount(Quantity::procs);
  }
}

}  // namespace lanai

// Job priority, as in Maui. Factors such as queue time are grouped into components such as service:
//   component = sum of factor weight * capped factor value
//   priority = sum of component weight * capped component
// The result is clamped to 1..10^9, or to -10^9..10^9 if negative priorities are enabled. A job that is overdue under
// ADAPTIVE gets 10^9, unless its priority is negative. A system priority N (setspri) replaces the result with
// 10^9 + N; a relative one adds N to it.
// The Planner computes the priority of every job in every pass, and `diagnose -p` shows the factors.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/adaptive_scale.hpp"
#include "model/run_distribution.hpp"
#include "model/scheduler_state.hpp"
#include "sched/policy/fairshare.hpp"
#include "sched/policy/limits.hpp"

namespace lanai {

// What one of a job's credentials contributes to its priority.
struct CredentialPriority {
  double fixed = 0;                  // see fixed_priority()
  std::optional<std::size_t> share;  // an index in Shares, if the credential has a fairshare target
};

// The inputs to priority that depend only on the credentials.
struct PriorityTerms {
  CredentialPriority user;
  CredentialPriority group;
  CredentialPriority account;
  CredentialPriority queue;
  CredentialPriority qos;
  std::optional<SharePlace> tree_place;
  const CredentialPolicy* qos_policy = nullptr;
  std::size_t user_procs = 0;  // counter indexes in Usage; valid only if the factor has a weight
  std::size_t user_jobs = 0;
};

// The inputs to one job's priority.
struct PriorityInput {
  const PriorityTerms& by_credentials;
  const Limits& limits;
  Demand demand;
  Seconds eligible_time;
  std::optional<Seconds> run;                      // how long the job has run; nullopt if it holds no nodes
  const JobRecord* record;                         // may be null
  const RunDistribution* predicted_run = nullptr;  // this and the next two are set only if predictions are used
  const AdaptiveScale* adaptive = nullptr;
  bool is_overdue = false;
};

// The sum of those terms of one job's priority that are constant, or grow in proportion to its eligible time. It holds
// while the job's credentials and Demand stay the same.
struct LinearPriority {
  double base = 0;
  double per_second = 0;

  [[nodiscard]] double at(Seconds eligible_time) const {
    return base + (per_second * static_cast<double>(eligible_time.count()));
  }
};

inline constexpr double highest_priority = 1e9;

// The credential's configured priority. If that is 0, a class takes its queue's priority in the resource manager.
// If the result is still 0, every kind but a QOS takes the priority of [DEFAULT].
std::int64_t fixed_priority(const Config& config, Credential who, const Queue* queue);

// The priority of a job whose sort formula has this value: its whole part, within -10^9..10^9. Being overdue and a
// system priority count as they do with weights. `record` may be null.
std::int64_t priority_by_formula(double value, bool is_overdue, const JobRecord* record);

class Priorities {
 public:
  Priorities(const Config& config, Usage& usage, Shares& shares);

  // Also adds to `limits` the usage counters that the priority factors read.
  PriorityTerms priority_terms(const Credentials& granted, const Queue* queue, Limits& limits);
  [[nodiscard]] LinearPriority linear_part_of(const PriorityInput& job) const;
  // The sum of the terms that change with usage, and are the same for all jobs with the same credentials.
  [[nodiscard]] double credential_part_of(const PriorityInput& job) const { return sum_of(credential_sums_, job); }
  // `parts` is the sum of the job's linear part and its credential part. This adds the other terms.
  [[nodiscard]] std::int64_t of(const PriorityInput& job, double parts) const;
  [[nodiscard]] bool has_credential_terms() const { return !credential_sums_.empty(); }
  [[nodiscard]] bool has_other_terms() const { return !other_sums_.empty(); }
  // The priority for a sum of all terms, if the job is not overdue and has no system priority. The 1e-6 absorbs
  // rounding errors, so that three thirds of a minute still add up to a whole point.
  [[nodiscard]] std::int64_t rounded(double total) const {
    return static_cast<std::int64_t>(std::clamp(total + std::copysign(1e-6, total), lowest_, highest_priority));
  }
  // Each factor's weighted contribution to its component. Factors that have no weight anywhere are left out.
  [[nodiscard]] std::vector<std::pair<Factor, double>> factors_of(const PriorityInput& job) const;
  // The expansion factor: (eligible time + walltime) / max(walltime, the configured minimum walltime).
  [[nodiscard]] double expansion(Seconds eligible_time, Seconds walltime) const;

 private:
  // One component, with those of its factors that can have a weight.
  struct Sum {
    Weighting weighting;
    std::vector<std::pair<Factor, Weighting>> factors;  // each with its own weight and cap
  };

  [[nodiscard]] double sum_of(const std::vector<Sum>& sums, const PriorityInput& job) const;
  [[nodiscard]] double weighted(Factor factor, Weighting weighting, const PriorityInput& job) const;
  [[nodiscard]] double value(Factor factor, const PriorityInput& job) const;
  [[nodiscard]] double size(Factor factor, const PriorityInput& job) const;

  const Config& config_;
  Usage& usage_;
  Shares& shares_;
  double lowest_;
  std::vector<Sum> sums_;
  // The factors of `sums_` again: those of the linear part, those of the credential part, and the rest.
  std::vector<Sum> linear_sums_;
  std::vector<Sum> credential_sums_;
  std::vector<Sum> other_sums_;
};

}  // namespace lanai

// A job's priority: a weighted, capped sum of components, each a weighted, capped sum of factors.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/scheduler_state.hpp"
#include "sched/policy/fairshare.hpp"
#include "sched/policy/limits.hpp"

namespace lanai {

// What follows from the credentials alone.
struct PriorityTerms {
  std::array<double, 5> fixed{};                       // by CredentialKind
  std::array<std::optional<std::size_t>, 5> shares{};  // places in Shares
  const CredentialPolicy* qos = nullptr;
  std::size_t user_procs = 0;  // places in Usage, where they have a weight
  std::size_t user_jobs = 0;
};

struct PriorityInput {
  const PriorityTerms& terms;
  const Limits& limits;
  Demand demand;
  Seconds credit;
  std::optional<Seconds> run;  // so far
  const JobRecord* record;
  Seconds expected{};  // these three only where the configuration acts on predictions
  Seconds wait_bound = forever;
  bool is_overdue = false;
};

// Its own, or else the queue's or [DEFAULT]'s.
std::int64_t fixed_priority(const Config& config, Credential who, const Queue* queue);

class Priorities {
 public:
  Priorities(const Config& config, Usage& usage, Shares& shares);

  PriorityTerms terms_of(const Credentials& granted, const Queue* queue, Limits& limits);
  [[nodiscard]] std::int64_t of(const PriorityInput& job) const;
  // What each factor that can have a weight adds to its component.
  [[nodiscard]] std::vector<std::pair<Factor, double>> factors_of(const PriorityInput& job) const;
  [[nodiscard]] double expansion(Seconds credit, Seconds walltime) const;

 private:
  struct Sum {
    Weighting weighting;
    std::vector<std::pair<Factor, Weighting>> factors;  // those that can have a weight
  };

  [[nodiscard]] double weighted(Factor factor, Weighting weighting, const PriorityInput& job) const;
  [[nodiscard]] double value(Factor factor, const PriorityInput& job) const;
  [[nodiscard]] double size(Factor factor, const PriorityInput& job) const;

  const Config& config_;
  Usage& usage_;
  Shares& shares_;
  std::vector<Sum> sums_;
};

}  // namespace lanai

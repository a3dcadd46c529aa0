// Limits on what a credential has running or waiting, and bounds on a single job.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/verdict.hpp"
#include "sched/policy/inventory.hpp"

namespace lanai {

// A job's size.
struct Demand {
  const Request* request;
  Amount procs;
  Seconds time;  // its walltime, or what is left of it
};

struct Throttle {
  LimitKey meter;
  Sourced<Limit> limit;  // may be no limit, for a job that only counts against others
  std::size_t reading;   // its place in Usage, shared by all throttles on the same meter
  bool charged;          // false for a job's second throttle on one meter, as when maui.cfg and the queue both limit it
};

struct Bound {
  Measure measure;
  Sourced<Amount> limit;
};

// All that a set of credentials must keep.
struct Limits {
  std::vector<Throttle> running;
  std::vector<Throttle> waiting;
  std::vector<Bound> bounds;         // of its credentials, which earn a batch hold
  std::vector<Bound> system_bounds;  // which earn a deferral
};

class Usage {
 public:
  Usage(const Config& config, const Inventory& inventory);

  Limits limits_of(const Credentials& granted, const Queue* queue);
  // Adds those of a resource manager's own limits that bear on the credentials. No QOS overrides them.
  void add_server_limits(std::span<const RunLimit> all, const Credentials& granted, Limits& limits);
  // Has the meter read for its own sake, and returns its place.
  std::size_t watch(const LimitKey& meter, Limits& limits) { return add(meter, {}, limits); }

  [[nodiscard]] bool has_soft_limits() const { return has_soft_limits_; }
  [[nodiscard]] Amount reading(std::size_t place) const { return readings_[place].hard; }
  [[nodiscard]] Amount amount(const Measure& measure, const Demand& demand) const {
    if (measure.what == Quantity::jobs) return 1;
    return measure.what == Quantity::procs ? demand.procs : other_amount(measure, demand);
  }

  void clear() { std::ranges::fill(readings_, Reading{}); }
  // Counts a job, or with `sign` -1 takes it back. A waiting job that is beyond a soft limit counts against no other.
  void charge(std::span<const Throttle> throttles, const Demand& demand, Amount sign = 1,
              LimitLevel from = LimitLevel::soft) {
    for (const auto& throttle : throttles) {
      const Amount change = throttle.charged ? sign * amount(throttle.meter.measure, demand) : 0;
      readings_[throttle.reading].hard += change;
      if (from == LimitLevel::soft) readings_[throttle.reading].soft += change;
    }
  }
  // The first limit that one more such job would break, or null; and the same with its numbers.
  [[nodiscard]] const Throttle* broken_by(std::span<const Throttle> throttles, const Demand& demand,
                                          LimitLevel level) const {
    for (const auto& throttle : throttles) {
      const Amount wanted = amount(throttle.meter.measure, demand);
      // A resource manager's limit on a resource does not bear on the jobs that ask for none of it.
      if (used(throttle, level) + wanted > throttle.limit.value.at(level) && (wanted > 0 || !throttle.meter.manager))
        return &throttle;
    }
    return nullptr;
  }
  [[nodiscard]] std::optional<OverLimit> check(std::span<const Throttle> throttles, const Demand& demand,
                                               LimitLevel level) const;
  [[nodiscard]] std::optional<OverBound> check(std::span<const Bound> bounds, const Demand& demand) const;
  // For the throttles of a job that runs.
  [[nodiscard]] bool is_above_soft_limit(std::span<const Throttle> throttles) const;

 private:
  struct Reading {
    Amount soft = 0;
    Amount hard = 0;
  };

  [[nodiscard]] Amount used(const Throttle& throttle, LimitLevel level) const {
    return level == LimitLevel::soft ? readings_[throttle.reading].soft : readings_[throttle.reading].hard;
  }
  [[nodiscard]] Amount other_amount(const Measure& measure, const Demand& demand) const;
  std::size_t add(const LimitKey& meter, const Sourced<Limit>& limit, Limits& limits);
  void add_configured(Credential who, const Credentials& granted, Limits& limits);

  const Config& config_;
  const Inventory& inventory_;
  std::vector<std::pair<Scope, Measure>> overridden_;  // by any QOS
  std::unordered_map<LimitKey, std::size_t, OwnHash> places_;
  std::vector<Reading> readings_;
  bool has_soft_limits_ = false;
};

}  // namespace lanai

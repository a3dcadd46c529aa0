// Limits on jobs, from maui.cfg and the resource manager, and the usage counters that they are checked against. A
// Throttle limits the total that a credential has running or waiting, such as MAXPROC per user. A Bound limits the size
// of a single job.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/verdict.hpp"
#include "sched/policy/inventory.hpp"

namespace lanai {

// A job's size, as limits count it.
struct Demand {
  const Request* request;
  Amount procs;
  Seconds time;  // the walltime, or what is left of it
};

struct Throttle {
  LimitKey limit_key;    // whose usage of what is counted
  Sourced<Limit> limit;  // may be unlimited, for a job that only counts against others' limits
  std::size_t counter;   // an index in Usage, shared by all throttles with the same key
  bool charged;          // false for a job's second throttle with the same key, so that the job is counted once
};

struct Bound {
  Measure measure;
  Sourced<Amount> limit;
};

// A soft limit of the resource manager's. It blocks no job, and only bears on preemption levels.
struct ServerSoftLimit {
  Measure measure;
  Amount most;
  std::size_t counter;  // an index in Usage
  bool is_of_queue;
};

// All the limits that apply to one set of credentials.
struct Limits {
  std::vector<Throttle> running;
  std::vector<Throttle> waiting;
  std::vector<Bound> bounds;         // from the credentials or the queue; exceeding one causes a batch hold
  std::vector<Bound> system_bounds;  // system-wide; exceeding one causes a deferral
  std::vector<ServerSoftLimit> server_soft;
};

// The most processors with which one more job stays within its limits; negative if no job does.
struct ProcsAllowed {
  Amount soft = unlimited;
  Amount hard = unlimited;
};

// Whether a job with these credentials counts against the limits that have this key.
bool counts_against(const LimitKey& limit_key, const Credentials& granted, const Config& config);

// Resolves credentials into Limits, and keeps one counter for each distinct LimitKey, so that checking a job takes one
// array look-up for each limit.
class Usage {
 public:
  Usage(const Config& config, const Inventory& inventory);

  Limits limits_of(const Credentials& granted, const Queue* queue);
  // Adds the resource manager's own limits that apply to the credentials. No QOS overrides them.
  void add_server_limits(std::span<const RunLimit> all, const Credentials& granted, Limits& limits);
  // Has usage counted for `limit_key` without limiting it, as priority factors need. Returns the counter's index.
  std::size_t watch(const LimitKey& limit_key, Limits& limits) { return add(limit_key, {}, limits); }

  [[nodiscard]] bool has_soft_limits() const { return has_soft_limits_; }
  [[nodiscard]] bool has_limits_on_waiting() const { return has_limits_on_waiting_; }
  [[nodiscard]] Amount used_at(std::size_t index) const { return counters_[index].hard; }
  // How much one job adds to a counter of this measure.
  [[nodiscard]] Amount amount(const Measure& measure, const Demand& demand) const {
    if (measure.what == Quantity::jobs) return 1;
    return measure.what == Quantity::procs ? demand.procs : other_amount(measure, demand);
  }

  // Rises whenever a counter changes.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  void clear() {
    ++revision_;
    std::ranges::fill(counters_, Counter{});
  }
  // Counts a job, or with `sign` -1 removes it. With `from` hard, the job counts only against hard limits: that is for
  // a waiting job that a soft limit already holds back.
  void charge(std::span<const Throttle> throttles, const Demand& demand, Amount sign = 1,
              LimitLevel from = LimitLevel::soft) {
    ++revision_;
    for (const auto& throttle : throttles) {
      const Amount change = throttle.charged ? sign * amount(throttle.limit_key.measure, demand) : 0;
      counters_[throttle.counter].hard += change;
      if (from == LimitLevel::soft) counters_[throttle.counter].soft += change;
    }
  }
  // The first limit that adding this job would exceed, or null.
  [[nodiscard]] const Throttle* broken_by(std::span<const Throttle> throttles, const Demand& demand,
                                          LimitLevel level) const {
    for (const auto& throttle : throttles) {
      const Amount wanted = amount(throttle.limit_key.measure, demand);
      // A resource manager's limit on a resource does not apply to jobs that request none of it.
      if (used(throttle, level) + wanted > throttle.limit.value.at(level) &&
          (wanted > 0 || !throttle.limit_key.manager))
        return &throttle;
    }
    return nullptr;
  }
  // Nullopt if one of the throttles counts something other than jobs or processors.
  [[nodiscard]] std::optional<ProcsAllowed> procs_allowed(std::span<const Throttle> throttles) const;
  // For a limit that the job would exceed.
  [[nodiscard]] OverLimit verdict_on(const Throttle& throttle, const Demand& demand, LimitLevel level) const;
  // The first limit that the job would exceed, as a verdict with the numbers. Nullopt if there is none.
  [[nodiscard]] std::optional<OverLimit> check(std::span<const Throttle> throttles, const Demand& demand,
                                               LimitLevel level) const;
  [[nodiscard]] std::optional<OverBound> check(std::span<const Bound> bounds, const Demand& demand) const;
  // Whether usage is already above one of these soft limits. For a running job, which the counters include.
  [[nodiscard]] bool is_above_soft_limit(std::span<const Throttle> throttles) const;

 private:
  struct Counter {
    Amount soft = 0;
    Amount hard = 0;
  };

  [[nodiscard]] Amount used(const Throttle& throttle, LimitLevel level) const {
    return level == LimitLevel::soft ? counters_[throttle.counter].soft : counters_[throttle.counter].hard;
  }
  [[nodiscard]] Amount other_amount(const Measure& measure, const Demand& demand) const;
  std::size_t add(const LimitKey& limit_key, const Sourced<Limit>& limit, Limits& limits);
  void add_server_limit(const RunLimit& limit, const LimitKey& limit_key, Limits& limits);
  void add_configured(Credential who, const Credentials& granted, Limits& limits);

  const Config& config_;
  const Inventory& inventory_;
  std::vector<std::pair<Scope, Measure>> overridden_;  // the limits that some QOS overrides
  std::unordered_map<LimitKey, std::size_t, OwnHash> indexes_;
  std::vector<Counter> counters_;
  std::vector<Boxed<LimitKey>> keys_;  // of each counter, for verdicts
  std::uint64_t revision_ = 1;
  bool has_soft_limits_ = false;
  bool has_limits_on_waiting_ = false;
};

}  // namespace lanai

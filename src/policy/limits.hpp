// Limits on what a credential has running, and bounds on a single job.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "config/config.hpp"
#include "model/verdict.hpp"

namespace lanai {

// What is counted for a limit: one credential's jobs or processors, or one user's part of a class's.
struct Meter {
  CredentialKind kind;
  Name who;
  Name user;
  Quantity what;
  friend bool operator==(const Meter&, const Meter&) = default;
};

struct Throttle {
  Meter meter;
  Sourced<Limit> limit;
  std::size_t reading;  // its place in Usage, shared by all throttles on the same meter
  bool charged;         // false for a job's second throttle on one meter, as when maui.cfg and the queue both limit it

  [[nodiscard]] Amount amount_for(Amount procs) const { return meter.what == Quantity::jobs ? 1 : procs; }
};

class Usage {
 public:
  // Every limit that a job with these credentials must keep.
  std::vector<Throttle> throttles(const Config& config, const Queue* queue, const Credentials& credentials);

  [[nodiscard]] bool has_soft_limits() const { return has_soft_limits_; }

  void clear() { std::ranges::fill(readings_, 0); }
  // Counts a job that runs, or with `sign` -1 takes it back.
  void charge(std::span<const Throttle> throttles, Amount procs, Amount sign = 1) {
    for (const auto& throttle : throttles) {
      if (throttle.charged) readings_[throttle.reading] += sign * throttle.amount_for(procs);
    }
  }
  // The first limit that starting the job would break, or null; and the same with its numbers.
  [[nodiscard]] const Throttle* broken_by(std::span<const Throttle> throttles, Amount procs, LimitLevel level) const {
    for (const auto& throttle : throttles) {
      if (readings_[throttle.reading] + throttle.amount_for(procs) > throttle.limit.value.at(level)) return &throttle;
    }
    return nullptr;
  }
  [[nodiscard]] std::optional<OverLimit> check(std::span<const Throttle> throttles, Amount procs,
                                               LimitLevel level) const;

 private:
  struct MeterHash {
    std::size_t operator()(const Meter& meter) const;
  };

  std::unordered_map<Meter, std::size_t, MeterHash> places_;
  std::vector<Amount> readings_;
  bool has_soft_limits_ = false;
};

struct Bound {
  Quantity what;
  Sourced<Amount> limit;
};

// Those of the job's class, user and group, which earn a batch hold.
std::vector<Bound> class_bounds(const Config& config, const Queue* queue, const Credentials& credentials);
// The SYSTEMMAX parameters, which earn a deferral.
std::vector<Bound> system_bounds(const Config& config);
std::optional<OverBound> check_bounds(std::span<const Bound> bounds, const Request& request, Amount procs,
                                      Seconds walltime);

}  // namespace lanai

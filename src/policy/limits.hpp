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
};

class Usage {
 public:
  // Every limit that a job with these credentials must keep.
  std::vector<Throttle> throttles(const Config& config, const Queue* queue, const Credentials& credentials);

  // Counts a job that runs, or with `sign` -1 takes it back.
  void charge(std::span<const Throttle> throttles, Amount procs, Amount sign = 1);
  // The first limit that starting the job would break.
  [[nodiscard]] std::optional<OverLimit> check(std::span<const Throttle> throttles, Amount procs,
                                               LimitLevel level) const;

 private:
  struct MeterHash {
    std::size_t operator()(const Meter& meter) const;
  };

  std::unordered_map<Meter, std::size_t, MeterHash> places_;
  std::vector<Amount> readings_;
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

// The weights and caps of priority, and how usage is measured for fairshare.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "model/config_location.hpp"

namespace lanai {

enum class Component : std::uint8_t { credential, fairshare, service, target, resources, usage };

// The first five, and the next five, are in the order of CredentialKind.
enum class Factor : std::uint8_t {
  user,
  group,
  account,
  queue,
  qos,
  user_share,
  group_share,
  account_share,
  queue_share,
  qos_share,
  queue_time,
  expansion,
  bypasses,
  soft_violation,
  brevity,
  expansion_target,
  queue_time_target,
  nodes,
  procs,
  memory,
  swap,
  disk,
  proc_seconds,
  equivalents,
  walltime,
  user_procs,
  user_jobs,
  time_run,
  consumed,
  remaining,
  percent_run,
};

// In the order of the enums. With WEIGHT or CAP, these are the parameters' names.
inline constexpr std::array<std::string_view, 6> component_words{"CRED", "FS", "SERVICE", "TARGET", "RES", "USAGE"};
inline constexpr std::array<std::string_view, 31> factor_words{"USER",
                                                               "GROUP",
                                                               "ACCOUNT",
                                                               "CLASS",
                                                               "QOS",
                                                               "FSUSER",
                                                               "FSGROUP",
                                                               "FSACCOUNT",
                                                               "FSCLASS",
                                                               "FSQOS",
                                                               "QUEUETIME",
                                                               "XFACTOR",
                                                               "BYPASS",
                                                               "SPVIOLATION",
                                                               "ADAPTIVE",
                                                               "TARGETXFACTOR",
                                                               "TARGETQUEUETIME",
                                                               "NODE",
                                                               "PROC",
                                                               "MEM",
                                                               "SWAP",
                                                               "DISK",
                                                               "PS",
                                                               "PE",
                                                               "WALLTIME",
                                                               "UPROC",
                                                               "UJOB",
                                                               "USAGEEXECUTIONTIME",
                                                               "CONSUMED",
                                                               "REMAINING",
                                                               "PERCENT"};

constexpr Component component_of(Factor factor) {
  if (factor < Factor::user_share) return Component::credential;
  if (factor < Factor::queue_time) return Component::fairshare;
  if (factor < Factor::expansion_target) return Component::service;
  if (factor < Factor::nodes) return Component::target;
  return factor < Factor::time_run ? Component::resources : Component::usage;
}

struct Weighting {
  std::int64_t weight = 0;
  std::int64_t cap = 0;  // applies only above 0, and before the weight

  [[nodiscard]] double capped(double value) const {
    return cap > 0 ? std::min(value, static_cast<double>(cap)) : value;
  }
  [[nodiscard]] double applied_to(double value) const { return static_cast<double>(weight) * capped(value); }
};

enum class Accrual : std::uint8_t { always, queue_policy, full_policy };

struct PriorityConfig {
  PriorityConfig() {
    components.fill({.weight = 1});
    (*this)[Factor::queue_time].weight = 1;
  }
  Weighting& operator[](Factor factor) { return factors.at(static_cast<std::size_t>(factor)); }
  const Weighting& operator[](Factor factor) const { return factors.at(static_cast<std::size_t>(factor)); }
  const Weighting& operator[](Component component) const { return components.at(static_cast<std::size_t>(component)); }

  std::array<Weighting, component_words.size()> components;
  std::array<Weighting, factor_words.size()> factors;
  Seconds least_walltime{120};  // for the expansion factor
  bool allow_negative = false;
  Sourced<bool> reject_negative;
  Accrual accrual = Accrual::queue_policy;
};

enum class UsageMeasure : std::uint8_t { none, dedicated_procs, dedicated_equivalents, utilised_procs };

struct FairshareConfig {
  UsageMeasure measure = UsageMeasure::none;
  bool relative = false;  // the gap is a fraction of the target, not a difference
  Seconds interval = std::chrono::hours{12};
  std::int64_t depth = 8;
  double decay = 1;
  bool by_speed = false;

  [[nodiscard]] bool is_on() const { return measure != UsageMeasure::none; }
  // As FSPOLICY would be written.
  [[nodiscard]] std::string policy_word() const {
    constexpr std::array<std::string_view, 4> words{"NONE", "DEDICATEDPS", "DEDICATEDPES", "UTILIZEDPS"};
    return std::string{words.at(static_cast<std::size_t>(measure))} + (relative ? "%" : "");
  }
  // Windows begin at multiples of the interval.
  [[nodiscard]] Instant window_of(Instant instant) const { return instant - (instant.time_since_epoch() % interval); }
  // The beginning of the oldest that still counts.
  [[nodiscard]] Instant oldest_window(Instant now) const { return window_of(now) - ((depth - 1) * interval); }
};

}  // namespace lanai

// The parameters for jobs that go wrong: deferring a job that cannot start, and acting on a running job that exceeds
// its walltime or uses more than it requested.
#pragma once

#include <cstdint>
#include <vector>

#include "base/time.hpp"
#include "model/config_location.hpp"
#include "model/intervention.hpp"

namespace lanai {

// A deferral is a temporary hold that the scheduler puts on a job that cannot start.
struct DeferralConfig {
  Sourced<Seconds> time{std::chrono::hours{1}, {}};  // the longest deferral; 0 turns deferral off
  Sourced<std::int64_t> count{24, {}};  // deferrals before the job is held until released; 0 for any number
  std::int64_t start_count = 1;         // consecutive failed starts that defer a job
};

// One rule of RESOURCELIMITPOLICY: what is done to a job that uses more of a resource than it requested.
struct ResourceUseLimit {
  Name resource;
  JobAction action = JobAction::requeue;
  Seconds grace{};                   // how long the excess is tolerated
  bool only_if_others_wait = false;  // BLOCKEDWORKLOADONLY
  ConfigLocation origin;
};

struct EnforcementConfig {
  Sourced<Seconds> overrun{Seconds{600}, {}};  // how long past its walltime a job is cancelled; `forever` for never
  Maybe<Seconds> max_start_time;               // JOBMAXSTARTTIME: how long a started job may take to begin running
  std::vector<ResourceUseLimit> use_limits;    // at most one for each resource
  Seconds min_suspension{};  // MINADMINSTIME: the minimum length of a suspension by a ResourceUseLimit
};

}  // namespace lanai

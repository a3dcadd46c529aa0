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
  Sourced<std::int64_t> count{24, {}};               // more deferrals than this bring a batch hold; 0 for never
  std::int64_t start_count = 1;                      // consecutive failed starts that defer a job
};

// One rule of RESOURCELIMITPOLICY: what is done to a job that uses more of a resource than it requested.
struct ResourceUseLimit {
  Name resource;
  JobAction action = JobAction::requeue;
  Seconds grace{};                   // how long the excess is tolerated
  bool only_if_others_wait = false;  // BLOCKEDWORKLOADONLY: act only while an eligible job waits
  ConfigLocation origin;
};

struct EnforcementConfig {
  Sourced<Seconds> overrun{Seconds{600}, {}};  // time past its walltime before a job is cancelled; may be `forever`
  // JOBMAXSTARTTIME: once this long has passed since its start, a job is cancelled if it is still launching, or if one
  // of its nodes has been down for five minutes.
  Maybe<Seconds> max_start_time;
  std::vector<ResourceUseLimit> use_limits;  // at most one for each resource
  Seconds min_suspension{};                  // MINADMINSTIME: the minimum length of a suspension by a ResourceUseLimit
};

}  // namespace lanai

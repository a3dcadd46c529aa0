// The safety margin that showbf and checkjob subtract from a backfill window before they recommend a walltime.
#pragma once

#include <algorithm>
#include <chrono>

#include "config/config.hpp"

namespace lanai {

// A window that ends at the start of a reservation keeps shrinking while the user submits or alters a job, and then
// until the next poll sees that job. margin = min(poll interval, 3 min) + 2 min.
inline Seconds time_to_follow_advice(const Config& config) {
  return std::min<Seconds>(config.poll_interval, std::chrono::minutes{3}) + std::chrono::minutes{2};
}

}  // namespace lanai

// Starts jobs out of turn, on room that no reservation needs.
#pragma once

#include <vector>

#include "sched/planner.hpp"

namespace lanai {

// `queue` is in priority order. Under hard limits, only the jobs that a soft limit held back are tried.
void backfill(Planner& planner, const std::vector<JobIndex>& queue, LimitLevel level);

}  // namespace lanai

// Backfill: the step of the pass that starts jobs out of priority order, on resources that no reservation needs.
// Reservations are already in the timeline, so a job that fits for its whole walltime delays none of them.
#pragma once

#include <vector>

#include "sched/planner.hpp"

namespace lanai {

// The candidates are the first BACKFILLDEPTH jobs of `queue`, which is in priority order, that fit now. BACKFILLPOLICY
// sets the order in which they start: FIRSTFIT by priority, BESTFIT by descending BACKFILLMETRIC, and GREEDY by a
// bounded search for the combination with the highest total metric.
// With LimitLevel::hard, only the jobs that a soft limit held back are tried.
void backfill(Planner& planner, const std::vector<JobIndex>& queue, LimitLevel level);

}  // namespace lanai

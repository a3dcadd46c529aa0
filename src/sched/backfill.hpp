// Backfill: the step of the pass that starts jobs out of priority order, on resources that no reservation needs.
// Reservations are already in the timeline, so a job that fits for its whole walltime delays none of them.
#pragma once

#include <vector>

#include "sched/planner.hpp"

namespace lanai {

// `queue` is in priority order, and `fitting` is what Planner::jobs_that_may_fit() has left of it. The candidates are
// the jobs that fit now, up to BACKFILLDEPTH of them (0 for all).
// BACKFILLPOLICY sets the order in which they start: BESTFIT by descending BACKFILLMETRIC, GREEDY by a bounded search
// for the combination with the highest total metric, and PREEMPT as BackfillConfig::order says. FIRSTFIT and ADAPTIVE
// go by priority, and NONE starts nothing. For BFCHUNKSIZE, see BackfillConfig::chunk_size.
// With LimitLevel::hard, only the jobs that a soft limit held back are tried.
void backfill(Planner& planner, const JobQueue& queue, const JobQueue& fitting, LimitLevel level);

}  // namespace lanai

// The formulas of the ADAPTIVE policy, which acts on predicted run times. It lets the jobs go first whose waiting costs
// most and that are soonest out of the way, until a job's eligible time passes the wait bound and it becomes overdue.
// An overdue job gets a reservation that it keeps. docs/adaptive.md has the formulas in full.
#pragma once

#include <optional>

#include "config/backfill_config.hpp"
#include "model/adaptive_scale.hpp"
#include "model/resources.hpp"
#include "model/run_distribution.hpp"
#include "model/runtime_history.hpp"

namespace lanai {

// The site's history with `backlog` as its new peak, or nullopt unless that is clearly above the earlier peak, which
// decays. `backlog` is the number of seconds that the whole cluster would need for the waiting jobs' predicted runs.
std::optional<SiteRuntimeHistory> with_new_peak(const SiteRuntimeHistory& site, double backlog, Instant now);

// Unless ADAPTIVEMAXWAIT sets the wait bound, it follows the site's mean run time and its peak backlog.
AdaptiveScale adaptive_scale(const BackfillConfig& config, const SiteRuntimeHistory& site, Amount procs_in_service,
                             Instant now);

// The eligible time after which the job is overdue.
Seconds wait_bound_of(Amount procs, Seconds walltime, const AdaptiveScale& scale);

// What one second of the job's waiting costs: the slowdown that it is expected to add, and more for a wide job.
double cost_of_waiting(const RunDistribution& run, Amount procs, const AdaptiveScale& scale);

// The ADAPTIVE priority factor, from 0 to about 50.
double adaptive_factor(const RunDistribution& run, Amount procs, Seconds walltime, Seconds eligible_time,
                       const AdaptiveScale& scale);

// Whether a job should start now on nodes that are reserved from `gap` later on. `cost_of_reserved` is the sum of
// cost_of_waiting() over the jobs whose reservations would move if it ran longer than that.
bool is_worth_the_risk(const RunDistribution& run, Amount procs, Seconds gap, double cost_of_reserved,
                       const AdaptiveScale& scale);

}  // namespace lanai

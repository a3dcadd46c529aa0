// The life of a start in the SchedulerState: sent, then confirmed, refused, failed or lost.
#pragma once

#include <cstdint>
#include <functional>

#include "config/config.hpp"
#include "model/plan.hpp"
#include "model/refusal.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// For a plan's starts and interventions, before they are sent. The plan's own changes are applied first.
StateUpdate record_actions(const Snapshot& cluster, const Config& config, const Plan& plan);

// Calls `visit(job, count)` for each eligible job that `count` of the plan's starts overtake.
void for_each_bypassed(const Plan& plan, const auto& visit) {
  std::int64_t overtakers = 0;
  for (auto job = plan.queue.rbegin(); job != plan.queue.rend() && !plan.starts.empty(); ++job) {
    const auto& verdict = plan.decisions[*job].verdict;
    if (is_start_made(verdict)) ++overtakers;
    if (overtakers > 0 && is_eligible(verdict)) visit(*job, overtakers);
  }
}

// The manager said no to a start that `ledger` holds as sent.
StateUpdate record_refusal(const Job& job, const Refusal& refusal, const Config& config, const SchedulerState& state,
                           Instant now);

// Compares the SchedulerState with a read of the manager that was made after every start in it was sent. Confirms
// starts, notices those that failed or left no trace, and forgets jobs that have ended. Other managers' jobs are left
// alone. So is the record of a missing job for which `has_open_run`, as the end of its run is accounted for with its
// help.
StateUpdate settle(const Snapshot& cluster, const Config& config, const SchedulerState& state, Instant now,
                   std::size_t manager = 0, const std::function<bool(const std::string&)>& has_open_run = {});

// How long to leave a job or node alone after its nth failure in a row: 5 s, 10 s, 20 s, ... up to DEFERTIME.
Seconds backoff(std::int64_t failures, const DeferralConfig& config);

}  // namespace lanai

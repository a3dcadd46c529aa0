// The figures from which a WaitModel predicts a job's wait: how much work is ahead of the job, how soon enough
// processors will be free, and so on. All come from one Plan, so they hold nothing of the future.
#pragma once

#include <array>
#include <functional>

#include "model/plan.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// The weights in a stored WaitModel follow this order, so a new feature goes at the end.
using WaitFeatures = std::array<double, 13>;

// Whether a job gets a start range: it waits only for free resources or for its turn.
bool has_start_range(const Decision& decision);

// Calls `visit` for each job that has_start_range(), in the order of the queue.
void for_each_waiting_job(const Snapshot& cluster, const Plan& plan,
                          const std::function<void(JobIndex, const WaitFeatures&)>& visit);

// The scale on which a WaitModel works with times, ln((seconds + 60) / 1 hour), and the way back from it.
double to_log_time(double seconds);
Seconds from_log_time(double log_time);

}  // namespace lanai

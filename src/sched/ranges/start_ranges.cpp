#include "sched/ranges/start_ranges.hpp"

#include <algorithm>

namespace lanai {

StartRanges::StartRanges(const Snapshot& cluster, const Config& config, const Inventory& inventory, const Plan& plan)
    : without_jobs_{cluster,
                    config,
                    inventory,
                    plan,
                    {.without = {TimedAllocation::Kind::present, TimedAllocation::Kind::starting,
                                 TimedAllocation::Kind::reserved, TimedAllocation::Kind::resuming}}} {
  for_each_waiting_job(cluster, plan, [&](JobIndex job, const WaitFeatures& features) {
    learned_.emplace(job, predict_start(*plan.wait_model, features, plan.decisions[job].eligible_time, plan.now));
  });
}

// A job that could not start even on an empty cluster, as before a maintenance window, begins its wait when it could.
// The wait of a job with a reservation already allows for that.
std::optional<StartRange> StartRanges::of(JobIndex job) {
  const auto found = learned_.find(job);
  if (found == learned_.end()) return std::nullopt;
  auto& replay = without_jobs_;
  const auto walltime = replay.asked_walltime(job);
  const auto possible =
      replay.earliest_permitted(replay.shape_of(job), walltime, replay.policy_of(job).periods,
                                planned_length(replay.cluster.job(job), walltime), {}, replay.plan.now);
  if (!possible) return std::nullopt;
  const auto* reserved = std::get_if<Reserved>(&replay.plan.decisions[job].verdict);
  const auto corrected = [&](Instant time) {
    if (reserved == nullptr) return time + (possible->start - replay.plan.now);
    time = std::max(time, possible->start);
    return reserved->is_firm ? std::min(time, reserved->start) : time;
  };
  return StartRange{corrected(found->second.p50), corrected(found->second.p90)};
}

}  // namespace lanai

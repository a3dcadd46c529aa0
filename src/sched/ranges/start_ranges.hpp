// StartRanges: the start range of each waiting job of a finished Plan. It is the WaitModel's, corrected for what the
// plan knows for certain. It runs on request and never affects scheduling.
#pragma once

#include <optional>
#include <unordered_map>

#include "sched/plan_replay.hpp"
#include "sched/ranges/range_learner.hpp"

namespace lanai {

// Not thread-safe. It must not outlive its constructor's arguments.
class StartRanges {
 public:
  // The plan's WaitModel must be trained.
  StartRanges(const Snapshot& cluster, const Config& config, const Inventory& inventory, const Plan& plan);

  // Nullopt unless the job has_start_range().
  std::optional<StartRange> of(JobIndex job);

 private:
  PlanReplay without_jobs_;
  std::unordered_map<JobIndex, StartRange> learned_;
};

}  // namespace lanai

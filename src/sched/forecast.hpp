// Forecast: estimates when the waiting jobs that have no reservation will start. It replays a finished Plan, then gives
// each job in priority order the earliest start that fits, assuming that no new job arrives. It runs on request and
// never affects scheduling.
#pragma once

#include <map>
#include <unordered_map>

#include "sched/plan_replay.hpp"

namespace lanai {

// The estimate for one job.
struct StartForecast {
  std::optional<Instant> start;  // nullopt if no start time can be found
  Name partition;
  bool rough = false;  // too far down the queue to be placed, so start = work ahead / processors in service
};

// Goes down the queue only as far as the job asked about, and remembers the results. Not thread-safe.
class Forecast {
 public:
  // Whether jobs are assumed to run for their walltime or for their predicted run time. With predictions, the jobs that
  // have a reservation are placed again too.
  enum class By : bool { walltime, expectation };

  Forecast(const Snapshot& cluster, const Config& config, const Inventory& inventory, const Plan& plan, By by);

  // For a job that waits only for free resources, for its turn, or because of a soft limit.
  StartForecast of(JobIndex job);

 private:
  // The usage counted against one limit. Each forecast job counts from now until its end, so usage only falls.
  struct LimitUsage {
    std::multimap<Instant, Amount> ends;  // when usage falls, and by how much
    Amount usage = 0;
    Instant since;  // when usage has fallen to its present value
  };

  void count(JobIndex job, const Demand& demand, Instant end);
  // The earliest time at which the job is within its hard limits. Nullopt if the job alone exceeds one.
  std::optional<Instant> within_limits_from(JobIndex job, const Demand& demand);
  [[nodiscard]] Seconds length_of(JobIndex job, Seconds walltime) const;
  StartForecast place(JobIndex job);
  StartForecast estimate_roughly(JobIndex job);

  By by_;
  PlanReplay replay_;
  std::size_t next_ = 0;  // an index into Plan::queue
  std::size_t left_to_place_;
  double work_ahead_ = 0;  // in processor-seconds
  double procs_in_service_ = 0;
  Instant last_start_;
  std::unordered_map<std::size_t, LimitUsage> limit_usage_;  // by the counter's index in Usage
  std::unordered_map<JobIndex, StartForecast> forecasts_;
};

// Whether a Forecast can estimate the start of a job with this verdict.
bool can_forecast(const Verdict& verdict);

}  // namespace lanai

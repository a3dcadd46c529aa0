// When the jobs that have no reservation would start, if each got one in its turn and nothing else happened.
#pragma once

#include <map>
#include <unordered_map>

#include "sched/plan_replay.hpp"

namespace lanai {

struct Prospect {
  std::optional<Instant> start;  // none if no time can be found
  Name partition;
  bool rough = false;  // it is too far down the queue to be placed, so only the amount of work ahead of it counts
};

// It works its way down the queue only as far as it is asked to. Not for use by several threads at once.
class Forecast {
 public:
  // How long jobs are taken to run. By expectation, those that have a reservation are placed anew as well.
  enum class By : bool { walltime, expectation };

  Forecast(const Snapshot& cluster, const Config& config, const Inventory& inventory, const Plan& plan, By by);

  // For a job that waits only for room, for its turn, or under a soft limit.
  Prospect of(JobIndex job);

 private:
  // One limit's meter. Each job that is foreseen counts on it from now until its end, so the reading only falls.
  struct Gauge {
    std::multimap<Instant, Amount> ends;
    Amount reading = 0;
    Instant since;
  };

  void count(JobIndex job, const Demand& demand, Instant end);
  std::optional<Instant> within_limits_from(JobIndex job, const Demand& demand);
  [[nodiscard]] Seconds length_of(JobIndex job, Seconds walltime) const;
  Prospect place(JobIndex job);
  Prospect guess(JobIndex job);

  By by_;
  PlanReplay stage_;
  std::size_t next_ = 0;  // in the plan's queue
  std::size_t left_to_place_;
  double work_ahead_ = 0;  // in processor-seconds
  double procs_in_service_ = 0;
  Instant last_start_;
  std::unordered_map<std::size_t, Gauge> gauges_;  // by place in Usage
  std::unordered_map<JobIndex, Prospect> prospects_;
};

// Whether a Forecast has anything to say of a job with this verdict.
bool is_foreseeable(const Verdict& verdict);

}  // namespace lanai

// Counters of the daemon's own work and of the cluster's use since the daemon started, for showstats, diagnose -S and
// the metrics. None of them is stored.
#pragma once

#include <optional>

#include "explain/node_watch.hpp"

namespace lanai {

struct SchedulerStats {
  // Since the daemon started, or since resetstats.
  struct Sums {
    double proc_seconds_up = 0;
    double proc_seconds_dedicated = 0;  // allocated to jobs
    std::int64_t preemptions = 0;
    double proc_seconds_preempted = 0;        // of runs that were requeued, and so lost
    std::optional<double> least_utilization;  // the lowest dedicated / up processors of any poll, as a fraction
    std::int64_t least_utilized_iteration = 0;
  };

  // `previous` is as for NodeWatch::observe().
  void note_poll(const Snapshot& cluster, const Snapshot* previous, Instant now);
  void note_preemption(const Job& victim, JobAction action, Instant now);
  void reset(Instant now);

  std::int64_t iterations = 0;
  SteadyClock::duration iteration_time{};  // of the last iteration, without the wait for its poll
  Sums sums;
  NodeWatch nodes;
  std::optional<Instant> last_poll;
};

}  // namespace lanai

// What the daemon has seen of its own work and of the cluster since it started. None of it is stored.
#pragma once

#include <optional>

#include "explain/node_watch.hpp"

namespace lanai {

struct SchedulerStats {
  // These are since the start, or since resetstats.
  struct Sums {
    double proc_seconds_up = 0;
    double proc_seconds_dedicated = 0;
    std::int64_t preemptions = 0;
    double proc_seconds_preempted = 0;  // that were thrown away
    std::optional<double> least_utilization;
    std::int64_t least_utilized_iteration = 0;
  };

  void note_read(const Snapshot& cluster, Instant now);
  void reset(Instant now);

  std::int64_t iterations = 0;
  SteadyClock::duration effort{};  // of the last one, apart from its read
  Sums sums;
  NodeWatch nodes;
  std::optional<Instant> last_read;
};

}  // namespace lanai

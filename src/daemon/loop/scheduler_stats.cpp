#include "daemon/loop/scheduler_stats.hpp"

#include <algorithm>

namespace lanai {

void SchedulerStats::note_read(const Snapshot& cluster, Instant now) {
  const auto since = static_cast<double>(std::max(now - last_read.value_or(now), Seconds{0}).count());
  sums.proc_seconds_up += since * static_cast<double>(nodes.procs_up());
  sums.proc_seconds_dedicated += since * static_cast<double>(nodes.procs_dedicated());
  last_read = now;
  nodes.observe(cluster, now);
  const double utilization =
      static_cast<double>(nodes.procs_dedicated()) / static_cast<double>(std::max<Amount>(nodes.procs_up(), 1));
  if (utilization >= sums.least_utilization.value_or(2)) return;
  sums.least_utilization = utilization;
  sums.least_utilized_iteration = iterations;
}

void SchedulerStats::reset(Instant now) {
  sums = {};
  last_read.reset();
  nodes.restart(now);
}

}  // namespace lanai

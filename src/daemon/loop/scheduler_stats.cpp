#include "daemon/loop/scheduler_stats.hpp"

#include <algorithm>

namespace lanai {

void SchedulerStats::note_poll(const Snapshot& cluster, const Snapshot* previous, Instant now) {
  const auto since = static_cast<double>(std::max(now - last_poll.value_or(now), Seconds{0}).count());
  sums.proc_seconds_up += since * static_cast<double>(nodes.procs_up());
  sums.proc_seconds_dedicated += since * static_cast<double>(nodes.procs_dedicated());
  last_poll = now;
  nodes.observe(cluster, now, previous);
  const double utilization =
      static_cast<double>(nodes.procs_dedicated()) / static_cast<double>(std::max<Amount>(nodes.procs_up(), 1));
  if (utilization >= sums.least_utilization.value_or(2)) return;
  sums.least_utilization = utilization;
  sums.least_utilized_iteration = iterations;
}

void SchedulerStats::note_preemption(const Job& victim, JobAction action, Instant now) {
  const auto lost = action == JobAction::requeue ? now - victim.started.value_or(now) : Seconds{0};
  ++sums.preemptions;
  sums.proc_seconds_preempted += static_cast<double>(victim.procs() * lost.count());
}

void SchedulerStats::reset(Instant now) {
  sums = {};
  last_poll.reset();
  nodes.restart(now);
}

}  // namespace lanai

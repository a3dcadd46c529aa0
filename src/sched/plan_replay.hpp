// PlanReplay: rebuilds the timeline as a finished pass left it, from the Plan alone. Diagnosis, forecasts and what-if
// queries use it to run placement without touching the scheduler's own cache.
#pragma once

#include <vector>

#include "base/flag_set.hpp"
#include "model/plan.hpp"
#include "sched/planning_context.hpp"
#include "sched/policy/soft_walltime.hpp"

namespace lanai {

// A period for which a job holds nodes, or is planned to.
struct TimedAllocation {
  // Whether the job holds the nodes already, starts in this pass, has them reserved, or will resume on them.
  enum class Kind : std::uint8_t { present, starting, reserved, resuming };

  Kind kind;
  JobIndex job;
  const Allocation* allocation;
  Window time;
};

// It must not outlive its constructor's arguments.
class PlanReplay : public PlanningContext {
 public:
  // How the replay differs from the plan. The default is no difference.
  struct Setup {
    FlagSet<TimedAllocation::Kind> without;            // kinds of allocation to leave out
    std::optional<JobIndex> without_plan_of;           // a job whose planned allocation is left out
    std::shared_ptr<const Reservations> reservations;  // if not null, replaces the plan's
    std::vector<Name> resources;                       // to track in addition to those that jobs request
    bool ignores_soft_walltimes = false;               // running jobs end at their walltimes
    bool as_expected = false;                          // jobs end at their predicted run times, not their walltimes
  };

  PlanReplay(const Snapshot& replayed_cluster, const Config& replayed_config, const Inventory& inventory,
             const Plan& replayed_plan, const Setup& setup);

  const EffectivePolicy& policy_of(JobIndex job) { return policies.of(cluster.job(job)); }
  const Access& access_of(JobIndex job) { return accesses.of(policy_of(job), cluster.job(job).request); }
  const Shape& shape_of(JobIndex job) { return shapes.of(cluster.jobs()[job], access_of(job)); }
  // The job's walltime or its default, shortened to the end of a resource manager's reservation that it runs in. For a
  // shrink-to-fit job it is the shortest walltime.
  Seconds shortest_walltime(JobIndex job) {
    return walltime_within(node_table.reservation_window(cluster.job(job).request),
                           policy_of(job).shortest_walltime_of(cluster.job(job)), plan.now);
  }
  // For how long the job's nodes must be free for it to start now: shortest_walltime(), or else its soft walltime.
  Seconds asked_walltime(JobIndex job) {
    return length_to_fit(cluster.job(job), shortest_walltime(job), next_reservation_ - plan.now);
  }
  [[nodiscard]] Demand demand_of(const TimedAllocation& timed) const;
  // Whether the allocation counts against the limits on running jobs now.
  [[nodiscard]] bool runs(const TimedAllocation& timed) const;
  // Adds every allocation for which runs() is true to the usage counters.
  void charge_usage();

  const Snapshot& cluster;
  const Config& config;
  const Plan& plan;
  std::vector<TimedAllocation> allocations;  // those of Kind::present first

 private:
  [[nodiscard]] std::optional<TimedAllocation> plan_for(JobIndex job) const;

  Instant next_reservation_;
};

}  // namespace lanai

// The timeline as a finished pass left it, set up again so that it can be questioned.
#pragma once

#include <vector>

#include "base/flag_set.hpp"
#include "model/plan.hpp"
#include "sched/planning_context.hpp"

namespace lanai {

// A job's time on its nodes, real or planned.
struct Engagement {
  enum class Kind : std::uint8_t { present, starting, reserved, resuming };

  Kind kind;
  JobIndex job;
  const Allocation* allocation;
  Window time;
};

// It must not outlive what it is made from.
class PlanReplay : public PlanningContext {
 public:
  struct Setup {
    FlagSet<Engagement::Kind> without;
    std::optional<JobIndex> without_plan_of;
    std::shared_ptr<const Reservations> reservations;  // if not null, in place of the plan's
    std::vector<Name> resources;                       // to track besides those that jobs ask for
    bool as_expected = false;                          // jobs end when they are expected to, and not at their walltimes
  };

  PlanReplay(const Snapshot& its_cluster, const Config& its_config, const Inventory& inventory, const Plan& its_plan,
             const Setup& setup);

  const EffectivePolicy& terms_of(JobIndex job) { return terms.of(cluster.job(job)); }
  const Access& access_of(JobIndex job) { return accesses.of(terms_of(job), cluster.job(job).request); }
  const Shape& shape_of(JobIndex job) { return shapes.of(cluster.jobs()[job], access_of(job)); }
  Seconds asked_walltime(JobIndex job) {
    return walltime_within(machine.reservation_window(cluster.job(job).request),
                           terms_of(job).walltime_of(cluster.job(job)), plan.now);
  }
  [[nodiscard]] Demand demand_of(const Engagement& engagement) const;
  // Whether it counts against the limits on what runs now.
  [[nodiscard]] bool runs(const Engagement& engagement) const;
  // Has `terms.usage` count all that does.
  void charge_usage();

  const Snapshot& cluster;
  const Config& config;
  const Plan& plan;
  std::vector<Engagement> engagements;  // the present ones first

 private:
  [[nodiscard]] std::optional<Engagement> plan_for(JobIndex job) const;
};

}  // namespace lanai

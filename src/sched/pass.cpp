#include "sched/pass.hpp"

#include "sched/backfill.hpp"
#include "sched/priority_pass.hpp"
#include "sched/reservations/reservation_manager.hpp"
#include "sched/running_jobs.hpp"
#include "sched/server_accrual.hpp"
#include "sched/single_walk.hpp"

namespace lanai {
namespace {

void start_by_priority(Planner& planner, const JobQueue& queue) {
  PriorityPass in_order{planner};
  in_order.restore_commitments(queue);
  in_order.start_or_reserve(queue);
  in_order.start_short_jobs(queue);
}

Plan run_pass(Planner planner) {
  const bool is_strict = planner.config().order.strict.has_value();
  const auto queue = planner.rank_eligible_jobs();
  is_strict ? walk_once(planner, queue) : start_by_priority(planner, queue);
  const auto fitting = planner.jobs_that_may_fit(queue);
  if (!is_strict) backfill(planner, queue, fitting, LimitLevel::soft);
  backfill(planner, queue, fitting, LimitLevel::hard);
  enforce(planner, queue);
  decide_server_accrual(planner);
  return std::move(planner).finish(fitting);
}

}  // namespace

// Everything that is kept between passes. It is rebuilt when a cluster-wide capacity changes, or the nodes change in
// more than their states.
struct Scheduler::Caches {
  Caches(const Snapshot& cluster, const Config& config)
      : inventory{cluster, config}, reservation_manager{config, inventory} {}

  // Returns false if the caches must be rebuilt.
  bool follow_nodes(const Snapshot& cluster) {
    if (inventory.is_of(cluster)) return true;
    if (!inventory.update_node_states(cluster)) return false;
    reservation_manager.update_node_states();
    if (pass_cache && !pass_cache->update_node_states()) pass_cache.reset();
    return true;
  }

  Inventory inventory;
  ReservationManager reservation_manager;
  std::optional<PassCache> pass_cache;
};

Scheduler::Scheduler(std::shared_ptr<const Config> config) : config_{std::move(config)} {}
Scheduler::Scheduler(Scheduler&& other) noexcept = default;
Scheduler& Scheduler::operator=(Scheduler&& other) noexcept = default;
Scheduler::~Scheduler() = default;

Plan Scheduler::schedule(const Snapshot& cluster, const SchedulerState& state, Instant now) {
  if (!caches_ || !caches_->follow_nodes(cluster)) {
    caches_.reset();
    caches_ = std::make_unique<Caches>(cluster, *config_);
  }
  auto& [inventory, reservation_manager, pass_cache] = *caches_;
  const auto& active = reservation_manager.reservations_at(cluster, state, now);
  while (!pass_cache || &pass_cache->node_table.reservations() != active.reservations.get() ||
         !pass_cache->refresh(cluster, state, now)) {
    auto requested = pass_cache ? pass_cache->node_table.requested() : std::vector<Name>{};
    pass_cache.emplace(cluster, *config_, inventory, active.reservations, std::move(requested));
  }
  auto plan = run_pass({*pass_cache, cluster, *config_, state, now});
  plan.reservations = active.reservations;
  if (active.reservation_records != state.reservation_records)
    plan.changes.reservation_records = active.reservation_records;
  if (active.next_change < plan.next_period.value_or(end_of_time)) plan.next_period = active.next_change;
  return plan;
}

}  // namespace lanai

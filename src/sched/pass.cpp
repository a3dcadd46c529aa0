#include "sched/pass.hpp"

#include "sched/backfill.hpp"
#include "sched/priority_pass.hpp"
#include "sched/reservations/reservation_manager.hpp"
#include "sched/running_jobs.hpp"

namespace lanai {
namespace {

Plan decide(Planner planner) {
  const auto queue = planner.rank_eligible_jobs();
  PriorityPass in_order{planner};
  in_order.keep_promises(queue);
  in_order.start_or_reserve(queue);
  in_order.start_brief_jobs(queue);
  backfill(planner, queue, LimitLevel::soft);
  backfill(planner, queue, LimitLevel::hard);
  enforce(planner, queue);
  return std::move(planner).finish();
}

}  // namespace

// Everything that is kept between passes. It is rebuilt when the list of nodes changes.
struct Scheduler::Memory {
  Memory(const Snapshot& cluster, const Config& config)
      : inventory{cluster.shared_nodes(), config}, calendar{config, inventory} {}

  Inventory inventory;
  ReservationManager calendar;
  std::optional<PassCache> pass_cache;
};

Scheduler::Scheduler(std::shared_ptr<const Config> config) : config_{std::move(config)} {}
Scheduler::Scheduler(Scheduler&& other) noexcept = default;
Scheduler& Scheduler::operator=(Scheduler&& other) noexcept = default;
Scheduler::~Scheduler() = default;

Plan Scheduler::schedule(const Snapshot& cluster, const SchedulerState& state, Instant now) {
  if (!memory_ || !memory_->inventory.is_of(cluster)) {
    memory_.reset();
    memory_ = std::make_unique<Memory>(cluster, *config_);
  }
  auto& [inventory, calendar, pass_cache] = *memory_;
  const auto& agenda = calendar.consult(cluster, state, now);
  while (!pass_cache || &pass_cache->machine.reservations() != agenda.reservations.get() ||
         !pass_cache->follow(cluster, state, now)) {
    auto asked = pass_cache ? pass_cache->machine.asked() : std::vector<Name>{};
    pass_cache.emplace(cluster, *config_, inventory, agenda.reservations, std::move(asked));
  }
  auto plan = decide({*pass_cache, cluster, *config_, state, now});
  plan.reservations = agenda.reservations;
  if (agenda.reservation_records != state.reservation_records)
    plan.changes.reservation_records = agenda.reservation_records;
  if (agenda.next_change < plan.next_period.value_or(end_of_time)) plan.next_period = agenda.next_change;
  return plan;
}

}  // namespace lanai

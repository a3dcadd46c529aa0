#include "planner/pass.hpp"

#include "planner/backfill.hpp"
#include "planner/calendar.hpp"
#include "planner/priority_pass.hpp"
#include "planner/running.hpp"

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

// For one list of nodes.
struct Scheduler::Memory {
  Memory(const Snapshot& cluster, const Config& config)
      : inventory{cluster.shared_nodes(), config}, calendar{config, inventory} {}

  Inventory inventory;
  Calendar calendar;
  std::optional<Workspace> workspace;
};

Scheduler::Scheduler(std::shared_ptr<const Config> config) : config_{std::move(config)} {}
Scheduler::Scheduler(Scheduler&& other) noexcept = default;
Scheduler& Scheduler::operator=(Scheduler&& other) noexcept = default;
Scheduler::~Scheduler() = default;

Plan Scheduler::schedule(const Snapshot& cluster, const Ledger& ledger, Instant now) {
  if (!memory_ || !memory_->inventory.is_of(cluster)) {
    memory_.reset();
    memory_ = std::make_unique<Memory>(cluster, *config_);
  }
  auto& [inventory, calendar, workspace] = *memory_;
  const auto& agenda = calendar.consult(cluster, ledger, now);
  while (!workspace || &workspace->machine.reservations() != agenda.reservations.get() ||
         !workspace->follow(cluster, ledger, now)) {
    auto asked = workspace ? workspace->machine.asked() : std::vector<Name>{};
    workspace.emplace(cluster, *config_, inventory, agenda.reservations, std::move(asked));
  }
  auto plan = decide({*workspace, cluster, *config_, ledger, now});
  plan.reservations = agenda.reservations;
  if (agenda.bookings != ledger.bookings) plan.changes.bookings = agenda.bookings;
  if (agenda.next_change < plan.next_period.value_or(end_of_time)) plan.next_period = agenda.next_change;
  return plan;
}

}  // namespace lanai

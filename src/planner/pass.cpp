#include "planner/pass.hpp"

#include <algorithm>

#include "planner/backfill.hpp"
#include "planner/planner.hpp"

namespace lanai {
namespace {

using JobQueue = std::vector<JobIndex>;

JobQueue rank_eligible_jobs(Planner& planner) {
  JobQueue queue;
  queue.reserve(planner.waiting().size());
  std::ranges::copy_if(planner.waiting(), std::back_inserter(queue), [&](JobIndex job) { return planner.admit(job); });
  return queue;
}

std::int64_t reservation_depth(const Config& config) {
  const bool none = config.backfill.policy.value == BackfillPolicy::none ||
                    config.reservation_policy.value == ReservationPolicy::never;
  return none ? 0 : config.reservation_depth.value;
}

// What the previous pass promised the job, or null.
const JobReservation* earlier_reservation(const Planner& planner, JobIndex job) {
  const auto& record = planner.decision(job).record;
  if (!record) return nullptr;
  const auto& reservation = record->reservation;
  return reservation ? &*reservation : nullptr;
}

// Under RESERVATIONPOLICY HIGHEST. All are booked as they were, then each in turn moves to the earliest time that the
// others leave it, so none is delayed by another. Returns how many are left.
std::int64_t renew_reservations(Planner& planner, const JobQueue& queue) {
  const auto depth = reservation_depth(planner.config());
  if (planner.config().reservation_policy.value != ReservationPolicy::highest) return 0;
  JobQueue holders;
  for (const auto job : queue) {
    const auto* earlier = earlier_reservation(planner, job);
    if (earlier == nullptr || std::ssize(holders) == depth) continue;
    planner.reserve(job, *earlier);
    holders.push_back(job);
  }
  std::int64_t left = 0;
  for (const auto job : holders) {
    planner.cancel_reservation(job);
    if (!planner.fits_now(job)) {
      left += planner.reserve(job) ? 1 : 0;
    } else if (planner.is_over_limit(job, LimitLevel::soft)) {
      planner.defer_for_limit(job);
    } else {
      planner.try_start(job, false);
    }
  }
  return left;
}

// In priority order, until a job can neither start nor have a reservation. A job over a limit holds nobody up.
void start_or_reserve(Planner& planner, const JobQueue& queue, std::int64_t reservations) {
  const auto depth = reservation_depth(planner.config());
  std::optional<JobIndex> first_in_line;
  for (const auto job : queue) {
    if (!planner.is_open(job)) continue;
    if (planner.is_over_limit(job, LimitLevel::soft)) {
      const auto* earlier = earlier_reservation(planner, job);
      if (earlier != nullptr && earlier->start <= planner.now()) planner.defer_for_limit(job);
    } else if (first_in_line) {
      if (planner.config().backfill.policy.value == BackfillPolicy::none) planner.note_behind(job, *first_in_line);
    } else if (!planner.try_start(job, reservations > 0) && planner.is_open(job)) {
      if (reservations >= depth) {
        first_in_line = job;
      } else if (planner.reserve(job)) {
        ++reservations;
      }
    }
  }
}

}  // namespace

Scheduler::Scheduler(std::shared_ptr<const Config> config) : config_{std::move(config)} {}
Scheduler::Scheduler(Scheduler&& other) noexcept = default;
Scheduler& Scheduler::operator=(Scheduler&& other) noexcept = default;
Scheduler::~Scheduler() = default;

Workspace& Scheduler::prepare(const Snapshot& cluster, const Ledger& ledger, Instant now) {
  while (!workspace_ || !workspace_->follow(cluster, ledger, now)) {
    auto asked = workspace_ ? workspace_->machine.asked() : std::vector<Name>{};
    workspace_.reset();
    workspace_ = std::make_unique<Workspace>(cluster, *config_, std::move(asked));
  }
  return *workspace_;
}

Plan Scheduler::schedule(const Snapshot& cluster, const Ledger& ledger, Instant now) {
  Planner planner{prepare(cluster, ledger, now), cluster, *config_, ledger, now};
  const auto queue = rank_eligible_jobs(planner);
  const auto kept = renew_reservations(planner, queue);
  start_or_reserve(planner, queue, kept);
  backfill(planner, queue, LimitLevel::soft);
  backfill(planner, queue, LimitLevel::hard);
  return std::move(planner).finish();
}

}  // namespace lanai

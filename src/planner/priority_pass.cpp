#include "planner/priority_pass.hpp"

#include <algorithm>

#include "base/contains.hpp"
#include "planner/running.hpp"

namespace lanai {
namespace {

// What the previous pass promised the job, or null.
const JobReservation* earlier_reservation(const Planner& planner, JobIndex job) {
  const auto& record = planner.decision(job).record;
  if (!record || record->has_claim) return nullptr;
  const auto& reservation = record->reservation;
  return reservation ? &*reservation : nullptr;
}

}  // namespace

std::optional<NoRoom::Cause> PriorityPass::why_not_reserved(JobIndex job) const {
  using enum NoRoom::Cause;
  const auto& config = planner_.config();
  const auto& entry = planner_.entry(job);
  if (entry.flags.has(Flag::no_reservation) || entry.flags.has(Flag::no_queue)) return forbidden;
  if (entry.flags.has(Flag::always_reserved)) return std::nullopt;
  if (!config.makes_reservations()) return depth;
  if (config.threshold.value != Threshold::none && is_under_threshold(job)) return threshold;
  const auto bucket = entry.terms->bucket;
  if (!bucket || reserved_[*bucket] >= config.buckets[*bucket].depth.value) return depth;
  return std::nullopt;
}

bool PriorityPass::is_under_threshold(JobIndex job) const {
  const auto& config = planner_.config();
  const auto& decision = planner_.decision(job);
  if (config.threshold.value == Threshold::bypasses)
    return (decision.record ? decision.record->bypasses : 0) <= config.threshold_value;
  if (config.threshold.value == Threshold::queue_time) return decision.credit.count() <= config.threshold_value;
  return planner_.ground().terms.priorities.expansion(decision.credit, decision.walltime) <=
         static_cast<double>(config.threshold_value);
}

void PriorityPass::count_reservation(JobIndex job, std::int64_t change) {
  const auto& entry = planner_.entry(job);
  all_reserved_ += change;
  if (const auto bucket = entry.terms->bucket; bucket && !entry.flags.has(Flag::always_reserved))
    reserved_[*bucket] += change;
}

// All reservations are booked as they were, then each in turn moves to the earliest time that the others leave it, so
// none is delayed by another.
void PriorityPass::keep_promises(const JobQueue& queue) {
  book_resumptions_under_way(planner_);
  JobQueue holders;
  for (const auto job : planner_.config().reservation_policy.value == ReservationPolicy::highest
                            ? std::span{queue}
                            : std::span<const JobIndex>{}) {
    const auto* earlier = earlier_reservation(planner_, job);
    if (earlier == nullptr || why_not_reserved(job)) continue;
    planner_.reserve(job, *earlier);
    count_reservation(job, 1);
    holders.push_back(job);
  }
  preemption_.honour_claims(queue);
  for (const auto job : holders) renew(job);
}

void PriorityPass::renew(JobIndex job) {
  planner_.cancel_reservation(job);
  const bool over_limit = planner_.is_over_limit(job, LimitLevel::soft);
  if (planner_.fits_now(job)) {
    over_limit ? planner_.defer_for_limit(job) : void(planner_.try_start(job, false));
  } else if ((over_limit || !preemption_.try_preempt(job, false, {})) && planner_.is_open(job) &&
             planner_.reserve(job)) {
    return;
  }
  count_reservation(job, -1);
}

// Suspended jobs resume before any other but a preemptor that leads the queue, which would only suspend them again.
void PriorityPass::start_or_reserve(const JobQueue& queue) {
  const auto others = std::ranges::find_if_not(queue, [&](JobIndex job) { return preemption_.is_preemptor(job); });
  std::for_each(queue.begin(), others, [&](JobIndex job) { take_turn(job); });
  resume_suspended(planner_);
  std::for_each(others, queue.end(), [&](JobIndex job) { take_turn(job); });
}

void PriorityPass::take_turn(JobIndex job) {
  if (!planner_.is_open(job)) return;
  if (planner_.is_over_limit(job, LimitLevel::soft)) {
    const auto* earlier = earlier_reservation(planner_, job);
    if (earlier != nullptr && earlier->start <= planner_.now()) planner_.defer_for_limit(job);
    return;
  }
  const auto refusal = why_not_reserved(job);
  const auto leader = leader_of(job);
  const bool strict = planner_.config().backfill.policy.value == BackfillPolicy::none;
  if (refusal && refusal != NoRoom::Cause::depth) planner_.note(job, NoRoom{*refusal});
  if (leader && refusal && (strict || !preemption_.is_preemptor(job))) {
    if (strict) planner_.note(job, BehindJob{*leader});
    return;
  }
  const auto closed = refusal && !leader ? std::span{closed_} : std::span<Name>{};
  const bool overtakes = all_reserved_ > 0 && !planner_.entry(job).flags.has(Flag::no_backfill);
  if (planner_.try_start(job, overtakes, closed) || !planner_.is_open(job) ||
      preemption_.try_preempt(job, !leader, closed) || !planner_.is_open(job))
    return;
  if (refusal) {
    close_partitions_of(job);
  } else if (planner_.reserve(job)) {
    count_reservation(job, 1);
  }
}

// The job that it must wait behind, if every partition that it may use is closed.
std::optional<JobIndex> PriorityPass::leader_of(JobIndex job) const {
  if (closed_.empty()) return std::nullopt;
  if (planner_.ground().machine.inventory().partitions().size() == 1) return leaders_.front();
  const auto& layouts = planner_.entry(job).shape->layouts;
  const auto is_closed = [&](const Layout& layout) {
    return layout.region.partition.empty() || contains(closed_, layout.region.partition);
  };
  if (!std::ranges::all_of(layouts, is_closed)) return std::nullopt;
  return leaders_[static_cast<std::size_t>(std::ranges::find(closed_, layouts.front().region.partition) -
                                           closed_.begin())];
}

void PriorityPass::close_partitions_of(JobIndex job) {
  for (const auto& layout : planner_.entry(job).shape->layouts) {
    if (layout.region.partition.empty() || contains(closed_, layout.region.partition)) continue;
    closed_.push_back(layout.region.partition);
    leaders_.push_back(job);
  }
}

}  // namespace lanai

#include "sched/priority_pass.hpp"

#include <algorithm>

#include "base/contains.hpp"
#include "sched/policy/adaptive.hpp"
#include "sched/running_jobs.hpp"

namespace lanai {
namespace {

// The reservation that the previous pass gave the job, or null.
const JobReservation* earlier_reservation(const Planner& planner, JobIndex job) {
  if (!planner.entry(job).has_detailed_record) return nullptr;
  const auto& record = planner.decision(job).record;
  if (!record || record->has_claim) return nullptr;
  const auto& reservation = record->reservation;
  return reservation ? &*reservation : nullptr;
}

}  // namespace

void PriorityPass::restore_commitments(const JobQueue& queue) {
  occupy_for_pending_resumptions(planner_);
  const bool keeps_all = planner_.config().reservation_policy.value == ReservationPolicy::highest;
  for (const auto job : keeps_all || planner_.config().is_adaptive() ? std::span{queue} : std::span<const JobIndex>{}) {
    const auto* earlier = earlier_reservation(planner_, job);
    if (earlier == nullptr || (!keeps_all && earlier->allocation.empty()) || quota_.why_not_reserved(job)) continue;
    planner_.reserve(job, *earlier);
    quota_.count(job, 1);
    holders_.push_back(job);
  }
  preemption_.honour_claims(queue);
}

// Suspended jobs take precedence over reservations. Then each reserved job in turn moves to the earliest time that the
// other reservations leave free, so none is delayed by another.
void PriorityPass::resume_and_renew() {
  std::erase_if(holders_, [&](JobIndex job) { return !is<Reserved>(planner_.decision(job).verdict); });
  std::vector<JobReservation> held;
  held.reserve(holders_.size());
  for (const auto job : holders_) held.push_back(planner_.cancel_reservation(job));
  resume_suspended(planner_);
  for (std::size_t index = 0; index < held.size(); ++index) planner_.reserve(holders_[index], std::move(held[index]));
  for (const auto job : holders_) renew(job);
}

void PriorityPass::renew(JobIndex job) {
  quota_.count(job, -1);
  planner_.cancel_reservation(job);
  const bool over_limit = planner_.is_over_limit(job, LimitLevel::soft);
  if (planner_.fits_now(job)) {
    over_limit ? planner_.defer_for_limit(job) : void(planner_.try_start(job, false));
  } else if ((over_limit || !preemption_.try_preempt(job, false, {})) && planner_.is_open(job)) {
    quota_.try_reserve(job);
  }
}

// Preemptors at the head of the queue go before suspended jobs, which they would otherwise suspend again.
void PriorityPass::start_or_reserve(const JobQueue& queue) {
  const auto others = std::ranges::find_if_not(queue, [&](JobIndex job) { return preemption_.is_preemptor(job); });
  for (const auto job : std::span{queue.begin(), others})
    is<Reserved>(planner_.decision(job).verdict) ? renew(job) : take_turn(job);
  resume_and_renew();
  const std::span rest{others, queue.end()};
  for (const auto job : planner_.any_waiting_job_has(Flag::always_reserved) ? rest : rest.first(0)) {
    if (planner_.entry(job).flags.has(Flag::always_reserved)) take_turn(job);
  }
  std::size_t place = 0;
  for (; place < rest.size() && !is_rest_left_to_backfill(); ++place) {
    planner_.prefetch_after(rest, place);
    take_turn(rest[place]);
  }
  const auto needs_turn = [&](JobIndex job) { return planner_.is_open(job) && may_bypass_depth(job); };
  if (!preemption_.has_owners() && std::ranges::none_of(planner_.exceptional(), needs_turn)) return;
  for (; place < rest.size(); ++place) {
    planner_.prefetch_after(rest, place);
    if (may_bypass_depth(rest[place])) take_turn(rest[place]);
  }
}

// Whether every later job is left to backfill, but for those of may_bypass_depth().
bool PriorityPass::is_rest_left_to_backfill() const {
  return closed_.size() == planner_.context().node_table.inventory().partitions().size() &&
         planner_.config().backfill.policy.value != BackfillPolicy::none && quota_.is_used_up();
}

bool PriorityPass::may_bypass_depth(JobIndex job) const {
  const auto& entry = planner_.entry(job);
  return entry.has_detailed_record || entry.has_own_rules ||
         (preemption_.has_owners() && preemption_.is_preemptor(job));
}

bool PriorityPass::may_give_way(JobIndex job) const {
  const auto* reserved = std::get_if<Reserved>(&planner_.decision(job).verdict);
  const auto& record = planner_.decision(job).record;
  return reserved != nullptr && !reserved->is_firm && !planner_.entry(job).flags.has(Flag::always_reserved) &&
         !(record && record->system_priority);
}

void PriorityPass::start_short_jobs(const JobQueue& queue) {
  if (!planner_.config().is_adaptive() || planner_.idle_procs() == 0) return;
  JobQueue yielding;
  std::ranges::copy_if(queue, std::back_inserter(yielding), [&](JobIndex job) { return may_give_way(job); });
  auto first_start = end_of_time;
  double cost_of_reserved = 0;
  const auto& scale = planner_.adaptive_scale();
  for (const auto job : yielding) {
    first_start = std::min(first_start, std::get<Reserved>(planner_.decision(job).verdict).start);
    cost_of_reserved += cost_of_waiting(*planner_.entry(job).predicted_run, planner_.entry(job).procs, scale);
  }
  const auto is_short = [&](JobIndex job) {
    const auto& entry = planner_.entry(job);
    return planner_.has_enough_idle_procs(job) && planner_.is_open(job) && !entry.flags.has(Flag::no_backfill) &&
           is_worth_the_risk(*entry.predicted_run, entry.procs, first_start - planner_.now(), cost_of_reserved,
                             scale) &&
           !planner_.is_over_limit(job, LimitLevel::soft);
  };
  if (yielding.empty() || std::ranges::none_of(queue, is_short)) return;
  JobQueue short_jobs;
  std::ranges::copy_if(queue, std::back_inserter(short_jobs), is_short);
  if (const auto depth = planner_.config().backfill.depth.value; depth > 0 && depth < std::ssize(short_jobs))
    short_jobs.resize(static_cast<std::size_t>(depth));
  for (const auto job : yielding) {
    quota_.count(job, -1);
    planner_.cancel_reservation(job);
  }
  for (const auto job : short_jobs) {
    if (is_short(job)) planner_.try_start(job, true);
  }
  for (const auto job : yielding) {
    if (planner_.is_over_limit(job, LimitLevel::soft) || !planner_.try_start(job, false)) quota_.try_reserve(job);
  }
}

void PriorityPass::take_turn(JobIndex job) {
  if (!planner_.is_open(job)) return;
  if (planner_.is_over_limit(job, LimitLevel::soft)) {
    if (preemption_.try_preempt_for_limits(job)) return;
    const auto* earlier = earlier_reservation(planner_, job);
    if (earlier != nullptr && earlier->start <= planner_.now()) planner_.defer_for_limit(job);
    return;
  }
  const auto refusal = quota_.why_not_reserved(job);
  const auto blocker = blocker_of(job);
  const bool strict = planner_.config().backfill.policy.value == BackfillPolicy::none;
  if (refusal && refusal != NoFreeResources::Cause::depth) planner_.note(job, NoFreeResources{*refusal});
  if (blocker && refusal && (strict || !preemption_.is_preemptor(job))) {
    if (strict) planner_.note(job, BehindJob{*blocker, planner_.config().backfill.policy.origin});
    return;
  }
  const auto closed = refusal && !blocker ? std::span{closed_} : std::span<Name>{};
  const bool overtakes = quota_.reserved() > 0 && !planner_.entry(job).flags.has(Flag::no_backfill);
  if (planner_.try_start(job, overtakes, closed) || !planner_.is_open(job) ||
      preemption_.try_preempt(job, !blocker, closed) || !planner_.is_open(job))
    return;
  if (refusal) {
    close_partitions_of(job);
  } else {
    quota_.try_reserve(job);
  }
}

// If every partition that the job may use is closed, the higher-priority job that it waits behind.
std::optional<JobIndex> PriorityPass::blocker_of(JobIndex job) const {
  if (closed_.empty()) return std::nullopt;
  if (planner_.context().node_table.inventory().partitions().size() == 1) return blockers_.front();
  const auto& layouts = planner_.entry(job).shape->layouts;
  const auto is_closed = [&](const Layout& layout) {
    return layout.region.partition.empty() || contains(closed_, layout.region.partition);
  };
  if (!std::ranges::all_of(layouts, is_closed)) return std::nullopt;
  return blockers_[static_cast<std::size_t>(std::ranges::find(closed_, layouts.front().region.partition) -
                                            closed_.begin())];
}

void PriorityPass::close_partitions_of(JobIndex job) {
  for (const auto& layout : planner_.entry(job).shape->layouts) {
    if (layout.region.partition.empty() || contains(closed_, layout.region.partition)) continue;
    closed_.push_back(layout.region.partition);
    blockers_.push_back(job);
  }
}

}  // namespace lanai

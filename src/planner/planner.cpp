#include "planner/planner.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/prefetch.hpp"

namespace lanai {

Planner::Planner(Workspace& workspace, const Snapshot& cluster, const Config& config, const Ledger& ledger, Instant now)
    : workspace_{workspace},
      entries_{workspace.entries},
      timeline_{workspace.occupancy.timeline()},
      usage_{workspace.terms.usage()},
      cluster_{cluster},
      config_{config},
      gate_{cluster, config, usage_, now},
      plan_{.now = now, .troubled_nodes = ledger.nodes} {
  plan_.decisions.reserve(entries_.size());
  plan_.queue.reserve(entries_.size());
  for (JobIndex job = 0; job < entries_.size(); ++job) enter(job);
  rank();
  for (const auto& [name, node] : ledger.nodes) expect_change(node.avoided_until);
}

void Planner::enter(JobIndex job) {
  const auto& entry = *entries_[job];
  const auto credit = waiting_credit(entry.wait, entry.stored.get(), now());
  const auto add = [&](auto verdict) {
    plan_.decisions.emplace_back(verdict, priority_of(credit, config_.priority), credit, entry.walltime,
                                 entry.terms->credentials.qos, entry.stored);
  };
  if (!is_waiting(entry.state)) {
    add(NotWaiting{});
  } else if (entry.allocation != nullptr) {
    add(StartSent{});
  } else {
    add(NoRoom{});
    plan_.queue.push_back(job);
  }
}

// Equal priorities go by submit time, then by the manager's order, which is often the right one already.
void Planner::rank() {
  const auto key = [&](JobIndex job) { return std::tuple{-decision(job).priority, entries_[job]->wait.began, job}; };
  if (std::ranges::is_sorted(plan_.queue, {}, key)) return;
  std::vector<decltype(key(0))> keys(plan_.queue.size());
  std::ranges::transform(plan_.queue, keys.begin(), key);
  std::ranges::sort(keys);
  std::ranges::transform(keys, plan_.queue.begin(), [](const auto& each) { return std::get<2>(each); });
}

bool Planner::examine(JobIndex job) {
  auto& entry = *entries_[job];
  auto& decision = plan_.decisions[job];
  if (job + prefetch_distance < entries_.size()) prefetch(*entries_[job + prefetch_distance]->job);
  const auto* misfit = entry.shape != nullptr ? &workspace_.experience[entry.shape->id].misfit : nullptr;
  const Applicant applicant{*entry.job,     *entry.terms,      entry.procs,
                            entry.walltime, decision.priority, misfit != nullptr && *misfit ? &**misfit : nullptr};
  auto record = draft(job);
  auto obstacle = gate_.examine(applicant, record);
  entry.cleared = !obstacle && !record.is_edited() && gate_.is_lasting(*entry.job, *record);
  record.save_to(decision.record);
  if (obstacle) decision.verdict = std::move(*obstacle);
  return !obstacle;
}

bool Planner::has_room_now(JobIndex job) {
  const auto& entry = *entries_[job];
  auto& known = workspace_.experience[entry.shape->id];
  if (std::exchange(known.too_long_at_gains, timeline_.gains()) != timeline_.gains()) known.too_long = Seconds::max();
  if (entry.walltime >= known.too_long) return false;
  if (std::exchange(known.short_enough_at_changes, timeline_.changes()) != timeline_.changes()) known.short_enough = {};
  if (entry.walltime <= known.short_enough) return true;
  const bool fits = workspace_.placer.fits_now(*entry.shape, entry.walltime);
  (fits ? known.short_enough : known.too_long) = entry.walltime;
  return fits;
}

bool Planner::try_start(JobIndex job, bool backfilled) {
  if (!fits_now(job)) return false;
  const auto& entry = *entries_[job];
  const auto failed_on = entry.stored ? std::span{entry.stored->failures.nodes} : std::span<const Name>{};
  auto allocation = workspace_.placer.place_now(*entry.shape, entry.walltime, failed_on);
  if (!allocation) return false;
  const Amount procs = procs_of(*allocation);
  if (procs > entry.procs) {
    const Applicant placed{*entry.job, *entry.terms, procs, entry.walltime, decision(job).priority, nullptr};
    if (auto obstacle = gate_.check_placed(placed, *draft(job))) {
      plan_.decisions[job].verdict = std::move(*obstacle);
      return false;
    }
  }
  workspace_.occupancy.take(*entry.job, *allocation, window_from(now(), job));
  usage_.charge(entry.terms->throttles, procs);
  plan_.decisions[job].verdict = Starts{std::move(*allocation), backfilled};
  plan_.starts.push_back(job);
  return true;
}

void Planner::undo_start() {
  const auto job = plan_.starts.back();
  plan_.starts.pop_back();
  const auto start = std::get<Starts>(std::exchange(plan_.decisions[job].verdict, NoRoom{}));
  workspace_.occupancy.give_back(cluster_.job(job), start.allocation, window_from(now(), job));
  usage_.charge(entries_[job]->terms->throttles, procs_of(start.allocation), -1);
}

bool Planner::reserve(JobIndex job) {
  auto earliest = workspace_.sweep.earliest(*entries_[job]->shape, decision(job).walltime);
  if (!earliest || earliest->start >= now() + forever) {
    plan_.decisions[job].verdict = NoRoom{.unforeseeable = true};
    return false;
  }
  reserve(job, std::move(*earliest));
  return true;
}

void Planner::reserve(JobIndex job, JobReservation reservation) {
  workspace_.occupancy.take(cluster_.job(job), reservation.allocation, window_from(reservation.start, job));
  plan_.decisions[job].verdict = Reserved{reservation.start, std::move(reservation.allocation)};
}

void Planner::cancel_reservation(JobIndex job) {
  const auto reserved = std::get<Reserved>(std::exchange(plan_.decisions[job].verdict, NoRoom{}));
  workspace_.occupancy.give_back(cluster_.job(job), reserved.allocation, window_from(reserved.start, job));
}

void Planner::defer_for_limit(JobIndex job) {
  auto record = draft(job);
  defer(record, Reason::policy_violation, config_.deferral, now());
  const auto limit = over_limit(job, LimitLevel::soft);
  if (limit && (record->deferral || record->batch_hold)) plan_.decisions[job].verdict = *limit;
  record.save_to(plan_.decisions[job].record);
}

// Limits are judged last, so that the verdict counts what this pass has started.
void Planner::conclude(JobIndex job) {
  auto& verdict = plan_.decisions[job].verdict;
  if (is_over_limit(job, LimitLevel::soft)) {
    const auto level = is_over_limit(job, LimitLevel::hard) ? LimitLevel::hard : LimitLevel::soft;
    if (const auto limit = over_limit(job, level)) verdict = *limit;
  } else if (!fits_now(job)) {
    if (!is<NoRoom>(verdict)) verdict.emplace<NoRoom>();
  } else if (is<NoRoom>(verdict)) {
    verdict = BeyondBackfillDepth{};
  }
}

void Planner::update_record(JobIndex job) {
  const auto& data = cluster_.job(job);
  const auto& verdict = decision(job).verdict;
  auto record = draft(job);
  if (!is_waiting(data.state)) end_deferral(record);
  set_earning(data, record, earns_credit(data, verdict, *record, config_.priority.accrual), now());
  if (const auto* reserved = std::get_if<Reserved>(&verdict)) {
    // Only a reservation that outlives the pass needs its nodes remembered.
    const bool lasts = config_.reservation_policy.value == ReservationPolicy::highest;
    JobReservation reservation{reserved->start, lasts ? reserved->allocation : Allocation{}};
    if (record->reservation != reservation) record.edit().reservation = std::move(reservation);
  } else if (record->reservation) {
    record.edit().reservation.reset();
  }
  if (const auto& deferral = record->deferral) expect_change(deferral->until);
  if (const auto* failed = std::get_if<StartFailed>(&verdict)) expect_change(failed->retry);
  if (data.state == JobState::timed && data.earliest_start) expect_change(*data.earliest_start + Seconds{1});
  record.save_to(plan_.decisions[job].record);
}

void Planner::expect_change(Instant when) {
  if (when > now()) plan_.next_change = std::min(plan_.next_change.value_or(when), when);
}

Plan Planner::finish() && {
  for (JobIndex job = 0; job < entries_.size(); ++job) {
    if (is_open(job)) conclude(job);
    const auto& stored = entries_[job]->stored;
    const auto& record = decision(job).record;
    // Most jobs have no record, and no cause for one.
    if (!stored && !record && is<NoRoom, BehindJob, NotWaiting>(decision(job).verdict)) continue;
    update_record(job);
    if (record != stored && (!record || !stored || *record != *stored)) {
      plan_.changes.jobs.emplace_back(cluster_.job(job).id, record);
    }
  }
  return std::move(plan_);
}

}  // namespace lanai

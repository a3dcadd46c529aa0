#include "planner/planner.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "policy/priority.hpp"

namespace lanai {

Planner::Planner(const Snapshot& cluster, const Config& config, const Ledger& ledger, Instant now)
    : cluster_{cluster},
      config_{config},
      machine_{cluster, config},
      terms_{cluster, config},
      shapes_{machine_, config},
      gate_{cluster, config, terms_.usage(), now},
      occupancy_{machine_, config, ledger.nodes, now},
      placer_{machine_, occupancy_.timeline(), now},
      empty_{machine_.empty_timeline(now)},
      placer_in_empty_{machine_, empty_, now},
      placer_with_nodes_back_{machine_, empty_, now, Placer::Among::all_nodes},
      entries_(cluster.jobs().size()),
      plan_{.now = now, .decisions = std::vector<Decision>(cluster.jobs().size()), .troubled_nodes = ledger.nodes} {
  for (JobIndex index = 0; index < entries_.size(); ++index) enter(index, ledger);
  std::ranges::stable_sort(
      plan_.queue, {}, [&](JobIndex job) { return std::pair{-decision(job).priority, cluster.job(job).submitted}; });
  for (const auto& [name, node] : ledger.nodes) expect_change(node.avoided_until);
}

void Planner::enter(JobIndex index, const Ledger& ledger) {
  const auto& job = cluster_.job(index);
  const auto& terms = terms_.of(job.credentials);
  auto& decision = plan_.decisions[index];
  decision.record = ledger.find(job.id, job.created);
  decision.walltime = terms.walltime_of(job);
  decision.qos = terms.credentials.qos;
  decision.credit = waiting_credit(job, decision.record ? decision.record->pause : CreditPause{}, now());
  decision.priority = priority_of(decision.credit, config_.priority);
  entries_[index] = {&terms, nullptr, decision.record};

  if (const auto* allocation = present_allocation(job, decision.record.get())) {
    occupancy_.take_present(job, decision.record.get(), decision.walltime);
    if (job.state != JobState::suspended) terms_.usage().charge(terms.throttles, procs_of(*allocation));
    if (is_waiting(job.state)) decision.verdict = StartSent{};
  } else if (is_waiting(job.state)) {
    plan_.queue.push_back(index);
  }
}

bool Planner::admit(JobIndex job) {
  const auto& data = cluster_.job(job);
  auto& entry = entries_[job];
  auto& decision = plan_.decisions[job];
  Applicant applicant{data, *entry.terms, 0, decision.walltime, decision.priority, std::nullopt};
  if (data.state == JobState::queued && data.unreadable.empty()) {
    entry.shape = &shapes_.of(data.request, *entry.terms);
    applicant.procs = entry.shape->procs;
    applicant.misfit = misfit(*entry.shape);
  }
  auto record = draft(job);
  auto obstacle = gate_.examine(applicant, record);
  keep(job, std::move(record));
  const bool eligible = !obstacle;
  decision.verdict = std::move(obstacle).value_or(NoRoom{});
  return eligible;
}

std::optional<Verdict> Planner::misfit(const Shape& shape) {
  if (shape.id >= experience_.size()) experience_.resize(shape.id + 1);
  auto& known = experience_[shape.id];
  if (std::exchange(known.examined, true)) return known.misfit;
  const Window any_time{now(), now() + Seconds{1}};
  if (shape.lacks_reservation) {
    known.misfit = NeedsReservation{};
  } else if (!placer_in_empty_.fits(shape, any_time)) {
    known.misfit = NeverFits{placer_with_nodes_back_.fits(shape, any_time)};
  }
  return known.misfit;
}

std::optional<OverLimit> Planner::over_limit(JobIndex job, LimitLevel level) const {
  return terms_.usage().check(entries_[job].terms->throttles, entries_[job].shape->procs, level);
}

bool Planner::fits_now(JobIndex job) {
  const auto& shape = *entries_[job].shape;
  const auto& timeline = occupancy_.timeline();
  if (shape.procs > timeline.idle_procs()) return false;
  auto& known = experience_[shape.id];
  if (std::exchange(known.too_long_at_gains, timeline.gains()) != timeline.gains()) known.too_long = Seconds::max();
  if (std::exchange(known.short_enough_at_changes, timeline.changes()) != timeline.changes()) known.short_enough = {};
  const auto walltime = decision(job).walltime;
  if (walltime >= known.too_long || walltime <= known.short_enough) return walltime <= known.short_enough;
  const bool fits = placer_.fits(shape, window_from(now(), job));
  (fits ? known.short_enough : known.too_long) = walltime;
  return fits;
}

bool Planner::try_start(JobIndex job, bool backfilled) {
  if (!fits_now(job)) return false;
  const auto& entry = entries_[job];
  const auto failed_on = entry.stored ? std::span{entry.stored->failures.nodes} : std::span<const Name>{};
  auto allocation = placer_.place(*entry.shape, window_from(now(), job), failed_on);
  if (!allocation) return false;
  const Amount procs = procs_of(*allocation);
  if (procs > entry.shape->procs) {
    const Applicant placed{cluster_.job(job), *entry.terms, procs, decision(job).walltime, decision(job).priority, {}};
    if (auto obstacle = gate_.check_placed(placed, draft(job))) {
      plan_.decisions[job].verdict = std::move(*obstacle);
      return false;
    }
  }
  occupancy_.take(cluster_.job(job), *allocation, window_from(now(), job));
  terms_.usage().charge(entry.terms->throttles, procs);
  plan_.decisions[job].verdict = Starts{std::move(*allocation), backfilled};
  plan_.starts.push_back(job);
  return true;
}

void Planner::undo_start() {
  const auto job = plan_.starts.back();
  plan_.starts.pop_back();
  const auto start = std::get<Starts>(std::exchange(plan_.decisions[job].verdict, NoRoom{}));
  occupancy_.give_back(cluster_.job(job), start.allocation, window_from(now(), job));
  terms_.usage().charge(entries_[job].terms->throttles, procs_of(start.allocation), -1);
}

bool Planner::reserve(JobIndex job) {
  auto earliest = placer_.earliest(*entries_[job].shape, decision(job).walltime);
  if (!earliest || earliest->start >= now() + forever) {
    plan_.decisions[job].verdict = NoRoom{.unforeseeable = true};
    return false;
  }
  reserve(job, std::move(*earliest));
  return true;
}

void Planner::reserve(JobIndex job, JobReservation reservation) {
  occupancy_.take(cluster_.job(job), reservation.allocation, window_from(reservation.start, job));
  plan_.decisions[job].verdict = Reserved{reservation.start, std::move(reservation.allocation)};
}

void Planner::cancel_reservation(JobIndex job) {
  const auto reserved = std::get<Reserved>(std::exchange(plan_.decisions[job].verdict, NoRoom{}));
  occupancy_.give_back(cluster_.job(job), reserved.allocation, window_from(reserved.start, job));
}

void Planner::defer_for_limit(JobIndex job, const OverLimit& limit) {
  auto record = draft(job);
  defer(record, Reason::policy_violation, config_.deferral, now());
  if (record.deferral || record.batch_hold) plan_.decisions[job].verdict = limit;
  keep(job, std::move(record));
}

JobRecord Planner::draft(JobIndex job) const {
  return decision(job).record ? *decision(job).record : JobRecord{.created = cluster_.job(job).created};
}

void Planner::keep(JobIndex job, JobRecord record) {
  auto& kept = plan_.decisions[job].record;
  if (record.blank()) {
    kept.reset();
  } else if (!kept || record != *kept) {
    kept = std::make_shared<const JobRecord>(std::move(record));
  }
}

// Limits are judged last, so that the verdict counts what this pass has started.
void Planner::conclude(JobIndex job) {
  auto& verdict = plan_.decisions[job].verdict;
  if (const auto over = over_limit(job, LimitLevel::soft)) {
    verdict = over_limit(job, LimitLevel::hard).value_or(*over);
  } else if (!fits_now(job)) {
    if (!is<NoRoom>(verdict)) verdict = NoRoom{};
  } else if (is<NoRoom>(verdict)) {
    verdict = BeyondBackfillDepth{};
  }
}

void Planner::update_record(JobIndex job) {
  const auto& data = cluster_.job(job);
  const auto& verdict = decision(job).verdict;
  auto record = draft(job);
  if (!is_waiting(data.state)) record.deferral.reset();
  set_earning(data, record.pause, earns_credit(data, verdict, record, config_.priority.accrual), now());
  record.reservation.reset();
  if (const auto* reserved = std::get_if<Reserved>(&verdict)) {
    // Only a reservation that outlives the pass needs its nodes remembered.
    const bool lasts = config_.reservation_policy.value == ReservationPolicy::highest;
    record.reservation = JobReservation{reserved->start, lasts ? reserved->allocation : Allocation{}};
  }
  if (record.deferral) expect_change(record.deferral->until);
  if (const auto* failed = std::get_if<StartFailed>(&verdict)) expect_change(failed->retry);
  if (data.state == JobState::timed && data.earliest_start) expect_change(*data.earliest_start + Seconds{1});
  keep(job, std::move(record));
}

void Planner::expect_change(Instant when) {
  if (when > now()) plan_.next_change = std::min(plan_.next_change.value_or(when), when);
}

Plan Planner::finish() && {
  for (JobIndex job = 0; job < entries_.size(); ++job) {
    if (is_open(job)) conclude(job);
    update_record(job);
    const auto& stored = entries_[job].stored;
    const auto& record = decision(job).record;
    if (record != stored && (!record || !stored || *record != *stored)) {
      plan_.changes.jobs.emplace_back(cluster_.job(job).id, record);
    }
  }
  return std::move(plan_);
}

}  // namespace lanai

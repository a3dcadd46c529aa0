// The Planner's last step: the final verdicts of the jobs that still wait, and the changes to the SchedulerState.
#include <algorithm>
#include <utility>

#include "sched/planner.hpp"
#include "sched/policy/enforcement.hpp"
#include "sched/policy/interventions.hpp"

namespace lanai {

namespace {

bool is_over_soft_limit_only(const Verdict& verdict) {
  const auto* over = std::get_if<OverLimit>(&verdict);
  return over != nullptr && over->level == LimitLevel::soft;
}

}  // namespace

// Jobs of one policy that want the same amount of the same limit share one verdict.
void Planner::note_broken_limit(JobIndex job) {
  const auto level = is_over_limit(job, LimitLevel::hard) ? LimitLevel::hard : LimitLevel::soft;
  const auto demand = entry(job).demand();
  const auto& throttles = entry(job).policy->limits.running;
  const auto* throttle = usage_.broken_by(throttles, demand, level);
  if (throttle == nullptr) {
    note(job, beyond_soft_queue_.at(job));
    return;
  }
  auto& known = results_for(entry(job));
  const std::tuple key{throttle, level, usage_.amount(throttle->limit_key.measure, demand)};
  if (std::exchange(known.broken_limit, key) != key)
    known.verdict = &plan_.decisions.keep(usage_.verdict_on(*throttle, demand, level));
  plan_.decisions.share_verdict(job, *known.verdict);
}

// Sets the final verdict of a job that was not scheduled. Limits are checked last, so that the verdict counts the jobs
// that this pass has started.
void Planner::set_final_verdict(JobIndex job) {
  const bool lacks_resources = is<NoFreeResources>(decision(job).verdict);
  if (is_over_limit(job, LimitLevel::soft)) {
    note_broken_limit(job);
  } else if (crosses_period(job)) {
    if (const auto& edge = terms_for(job).edge) note(job, *edge);
  } else if (!fits_now(job)) {
    if (!lacks_resources) note(job, NoFreeResources{});
  } else if (lacks_resources) {
    note(job, entry(job).flags.has(Flag::no_backfill) ? Verdict{NotBackfilled{}} : Verdict{BeyondBackfillDepth{}});
  }
}

// A shortcut that is true for most jobs: update_record() would change nothing.
bool Planner::keeps_its_record(const JobEntry& entry, const Decision& decision) const {
  if (entry.has_detailed_record || decision.record != entry.record || entry.state == JobState::suspended) return false;
  if (!entry.record)
    return is<NoFreeResources, BehindJob, NotWaiting>(decision.verdict) || is_over_soft_limit_only(decision.verdict);
  if (!is<NoFreeResources, BehindJob, OverLimit>(decision.verdict)) return false;
  const bool accrues = config_.priority.accrual == Accrual::always || !is<OverLimit>(decision.verdict) ||
                       is_over_soft_limit_only(decision.verdict);
  return accrues != entry.is_paused;
}

void Planner::update_record(JobIndex job) {
  const auto& data = cluster_.job(job);
  const auto& verdict = decision(job).verdict;
  auto record = draft(job);
  if (!is_waiting(data.state)) end_deferral(record);
  set_accruing(data, record, accrues_eligible_time(data.state, verdict, *record, config_.priority.accrual), now());
  if (const auto* reserved = std::get_if<Reserved>(&verdict)) {
    // The nodes are stored only for a firm reservation, which the next pass must keep.
    JobReservation reservation{reserved->start, reserved->is_firm ? reserved->allocation : Allocation{}};
    expect_period(reserved->start);
    if (record->reservation != reservation) record.edit().reservation = std::move(reservation);
  } else if (const auto* preempts = std::get_if<Preempts>(&verdict)) {
    if (const auto& kept = record->reservation; !kept || kept->allocation != preempts->allocation)
      record.edit().reservation = {now(), preempts->allocation};
  } else if (record->reservation && !is<SchedulingOff>(verdict)) {
    record.edit().reservation.reset();
  }
  if (record->has_claim && !is<Preempts>(verdict)) record.edit().has_claim = false;
  follow_run(data, record, now());
  if (const auto& last = record->intervention; last && last->progress == Intervention::Progress::failed)
    expect_change(retry_of(*last));
  if (const auto& deferral = record->deferral) expect_change(deferral->until);
  if (is<OverShare>(verdict)) expect_period(config_.fairshare.window_of(now()) + config_.fairshare.interval);
  if (is<BelowThreshold>(verdict)) expect_period(now() + config_.poll_interval);  // the formula may grow with time
  if (const auto* failed = std::get_if<StartFailed>(&verdict)) expect_change(failed->retry);
  if (const auto* lacks = std::get_if<LacksFunds>(&verdict)) expect_change(lacks->retry);
  if (data.state == JobState::timed && data.earliest_start) expect_change(*data.earliest_start + Seconds{1});
  save(job, record);
}

void Planner::review(JobIndex job) {
  if (is_open(job)) set_final_verdict(job);
  auto& entry = *entries_[job];
  if (keeps_its_record(entry, decision(job))) return;
  update_record(job);
  const auto& record = decision(job).record;
  if (record == entry.record) {
    entry.runs_undisturbed = entry.state == JobState::running && record && !record->intervention;
  } else if (!record || !entry.record || *record != *entry.record) {
    plan_.changes.jobs.emplace_back(cluster_.job(job).id, record);
  }
}

// Keeps NodeRecord::busy_since up to date.
void Planner::note_busy_nodes() {
  const auto& busy = pass_cache_.occupancy.busy_without_jobs();
  if (busy.empty() && state_.nodes.empty()) return;
  auto nodes = state_.nodes;
  for (auto& [name, record] : nodes) record.busy_since.reset();
  for (const auto node : busy) {
    const auto name = pass_cache_.node_table.node(node).name;
    const auto known = state_.nodes.find(name);
    nodes[name].busy_since =
        std::min(known != state_.nodes.end() ? known->second.busy_since.value_or(now()) : now(), now());
  }
  std::erase_if(nodes, [](const auto& entry) { return entry.second == NodeRecord{}; });
  if (nodes != state_.nodes) plan_.changes.nodes = std::move(nodes);
}

Plan Planner::finish(const JobQueue& fitting) && {
  note_busy_nodes();
  for (const auto job : fitting) to_review_.insert(job);
  plan_.decisions.for_each_edited([&](JobIndex job) { to_review_.insert(job); });
  to_review_.for_each([&](JobIndex job) { review(job); });
  // Run another pass soon: starts free places under the limits on waiting jobs and change the backlog, and
  // BACKFILLDEPTH may have left jobs untried.
  if (!plan_.starts.empty() && (queue_is_limited_ || config_.backfill.depth.value > 0 || config_.acts_on_predictions()))
    expect_change(now() + Seconds{1});
  return std::move(plan_);
}

}  // namespace lanai

#include "sched/planner.hpp"

#include <algorithm>
#include <utility>

#include "sched/policy/adaptive.hpp"
#include "sched/shrink_to_fit.hpp"

namespace lanai {

Planner::Planner(PassCache& pass_cache, const Snapshot& cluster, const Config& config, const SchedulerState& state,
                 Instant now)
    : pass_cache_{pass_cache},
      entries_{pass_cache.entries},
      timeline_{pass_cache.occupancy.timeline()},
      usage_{pass_cache.policies.usage},
      cluster_{cluster},
      config_{config},
      state_{state},
      eligibility_{cluster, config, pass_cache.policies, now},
      next_reservation_{next_start_of(pass_cache.node_table.reservations(), now)},
      to_review_{entries_.size()},
      plan_{.now = now,
            .decisions = {entries_.size(), now, pass_cache.entry_store()},
            .shares = pass_cache.policies.shares.standings(),
            .share_ranking = pass_cache.policies.shares.ranking(),
            .troubled_nodes = state.nodes,
            .wait_model = state.wait_model} {
  if (config.acts_on_predictions()) set_adaptive_scale();
  add_decisions();
  for (const auto& [name, node] : state.nodes) expect_change(node.avoided_until);
  consult_calendar();
}

bool Planner::is_overdue(const JobEntry& entry, Seconds eligible_time) const {
  if (!config_.is_adaptive() || entry.state != JobState::queued) return false;
  const auto& record = entry.record;
  return eligible_time > wait_bound_of(entry.procs, entry.walltime, plan_.adaptive) ||
         (config_.reservation_policy.value != ReservationPolicy::highest && record && record->keeps_reservation() &&
          !record->has_claim);
}

const JobQueue& Planner::active() const {
  if (active_) return *active_;
  auto& jobs = active_.emplace();
  for (JobIndex job = 0; job < entries_.size(); ++job) {
    if (holds_nodes(entry(job).state)) jobs.push_back(job);
  }
  return jobs;
}

bool Planner::breaks_running_limit(const JobEntry& entry, LimitLevel level) const {
  const auto& throttles = entry.policy->limits.running;
  auto& known = results_for(entry);
  if (std::exchange(known.allowed_at_revision, usage_.revision()) != usage_.revision())
    known.procs_allowed = usage_.procs_allowed(throttles);
  if (!known.procs_allowed) return usage_.broken_by(throttles, entry.demand(), level) != nullptr;
  return entry.procs > (level == LimitLevel::soft ? known.procs_allowed->soft : known.procs_allowed->hard);
}

JobQueue Planner::jobs_that_may_fit(const JobQueue& queue) {
  JobQueue jobs;
  if (fewest_procs_ > idle_procs()) return jobs;
  for (std::size_t place = 0; place < queue.size(); ++place) {
    prefetch_after(queue, place);
    const auto job = queue[place];
    if (!passes_quick_fit_tests(job) || !is_open(job) || is_over_limit(job, LimitLevel::hard)) continue;
    if (fits_now(job)) jobs.push_back(job);
  }
  return jobs;
}

std::optional<OverLimit> Planner::over_limit(JobIndex job, LimitLevel level) const {
  auto over = usage_.check(entry(job).policy->limits.running, entry(job).demand(), level);
  if (!over && level == LimitLevel::soft && entry(job).beyond_soft_queue) over = beyond_soft_queue_.at(job);
  return over;
}

bool Planner::shape_fits_now(JobIndex job) {
  const auto& entry = *entries_[job];
  auto& known = pass_cache_.fit_cache[entry.shape->id];
  if (std::exchange(known.too_long_at_gains, timeline_.gains()) != timeline_.gains()) known.too_long = Seconds::max();
  const auto length = length_to_fit(job);
  if (length >= known.too_long) return false;
  if (std::exchange(known.short_enough_at_changes, timeline_.changes()) != timeline_.changes()) known.short_enough = {};
  if (length <= known.short_enough) return true;
  const bool fits = pass_cache_.allocator.fits_now(*entry.shape, length);
  (fits ? known.short_enough : known.too_long) = length;
  return fits;
}

std::optional<Verdict> Planner::check_size(JobIndex job, Amount procs, Seconds walltime) const {
  const auto& entry = *entries_[job];
  if (procs <= entry.procs && walltime <= entry.walltime) return std::nullopt;
  return eligibility_.check_placed(
      {*entry.job, *entry.policy, {&entry.job->request, procs, walltime}, decision(job).priority, nullptr},
      *draft(job));
}

std::optional<Allocation> Planner::place_now(JobIndex job, std::span<const Name> closed) {
  return fits_now(job) ? place_for(job, length_to_fit(job), closed) : std::nullopt;
}

std::optional<Allocation> Planner::place_for(JobIndex job, Seconds length, std::span<const Name> closed) {
  const auto& entry = *entries_[job];
  const auto failed_on = entry.record ? std::span{entry.record->failures.nodes} : std::span<const Name>{};
  auto allocation = pass_cache_.allocator.place_now(*entry.shape, length, failed_on, [&](const Layout& layout) {
    if (layout.may_touch(closed)) return false;
    // On slow nodes the job runs for longer than crosses_period() assumed.
    if (!terms_now_.empty() && layout.duration(planned_length(*entry.job, length)) > terms_for(job).longest)
      return false;
    const Demand wider{&entry.job->request, layout.procs, entry.walltime};
    return layout.request == entry.shape->layouts.back().request ||
           (!check_size(job, layout.procs, entry.walltime) &&
            usage_.broken_by(entry.policy->limits.running, wider, LimitLevel::soft) == nullptr);
  });
  if (!allocation) return std::nullopt;
  auto blocked = check_size(job, procs_of(*allocation),
                            pass_cache_.node_table.inventory().walltime_on(*allocation, entry.walltime));
  if (!blocked) return allocation;
  note(job, std::move(*blocked));
  return std::nullopt;
}

// Returns the walltime for a shrink-to-fit job that fits on `allocation` with its shortest, and moves the job to nodes
// that are free for that long.
Seconds Planner::lengthen(JobIndex job, Allocation& allocation, std::span<const Name> closed, Seconds most) {
  const auto& entry = *entries_[job];
  const auto longest = std::min(longest_walltime_now(pass_cache_, *entry.job, *entry.shape, entry.walltime), most);
  // If its nodes must be provisioned first, that time too has to pass before a period of the calendar ends.
  for (const auto length : {longest, longest - provisioning_time}) {
    auto for_longer = length > entry.walltime ? place_for(job, length, closed) : std::nullopt;
    if (!for_longer) continue;
    allocation = std::move(*for_longer);
    return length;
  }
  return entry.walltime;
}

// A shrink-to-fit job is reserved for with its longest walltime, as by pbs_sched.
Seconds Planner::walltime_to_reserve(JobIndex job) const {
  const auto& entry = *entries_[job];
  return walltime_within(entry.reservation_window, entry.policy->walltime_of(*entry.job), now());
}

void Planner::set_walltime(JobIndex job, Seconds walltime) {
  if (walltime != decision(job).walltime) plan_.decisions.edit_terms(job).walltime = walltime;
}

void Planner::take_nodes(JobIndex job, const Allocation& allocation, Instant start, Seconds asked) {
  const auto walltime = pass_cache_.node_table.inventory().walltime_on(allocation, asked);
  set_walltime(job, walltime);
  pass_cache_.occupancy.take({*entry(job).job, *entry(job).access, allocation},
                             {start, start + planned_length(*entry(job).job, walltime)});
}

void Planner::give_back_nodes(JobIndex job, const Allocation& allocation, Instant start) {
  const auto walltime = decision(job).walltime;
  set_walltime(job, entry(job).walltime);
  pass_cache_.occupancy.give_back({*entry(job).job, *entry(job).access, allocation},
                                  {start, start + planned_length(*entry(job).job, walltime)});
}

void Planner::charge(JobIndex job, const Allocation& allocation, Amount sign) {
  usage_.charge(entry(job).policy->limits.running,
                {&entry(job).job->request, procs_of(allocation), decision(job).walltime}, sign);
}

bool Planner::try_start(JobIndex job, bool backfilled, std::span<const Name> closed, Seconds longest) {
  auto allocation = place_now(job, closed);
  if (!allocation) return false;
  const auto walltime =
      entry(job).job->min_walltime ? lengthen(job, *allocation, closed, longest) : entry(job).walltime;
  take_nodes(job, *allocation, now(), walltime);
  charge(job, *allocation, 1);
  note(job, Starts{std::move(*allocation), backfilled});
  plan_.starts.push_back(job);
  return true;
}

void Planner::undo_start() {
  const auto job = plan_.starts.back();
  plan_.starts.pop_back();
  const auto start = std::move(plan_.decisions.edit_verdict<Starts>(job));
  note(job, NoFreeResources{});
  charge(job, start.allocation, -1);
  give_back_nodes(job, start.allocation, now());
}

std::optional<JobReservation> Planner::find_earliest(JobIndex job, std::span<const Name> closed, Instant not_before) {
  const auto& entry = *entries_[job];
  auto& known = pass_cache_.fit_cache[entry.shape->id];
  if (std::exchange(known.unreservable_at_gains, timeline_.gains()) != timeline_.gains())
    known.unreservable = Seconds::max();
  const auto walltime = walltime_to_reserve(job);
  const auto planned = planned_length(*entry.job, walltime);
  const auto search = [&](Seconds length) -> std::optional<JobReservation> {
    if (length >= known.unreservable) return std::nullopt;
    auto found = pass_cache_.earliest_permitted(*entry.shape, length, entry.policy->periods, planned, closed,
                                                std::max(now(), not_before));
    if (found && found->start < now() + forever) return found;
    // The calendar depends on more than the shape and the length.
    if (closed.empty() && terms_now_.empty() && not_before <= now()) known.unreservable = length;
    return std::nullopt;
  };
  auto earliest = search(planned);
  if (earliest && lanai::length_to_fit(*entry.job, walltime, next_reservation_ - earliest->start) > planned)
    return search(walltime);
  return earliest;
}

bool Planner::reserve_earliest(JobIndex job, std::span<const Name> closed, Instant not_before) {
  auto earliest = find_earliest(job, closed, not_before);
  if (!earliest) {
    note(job, NoFreeResources{NoFreeResources::Cause::unforeseeable});
    return false;
  }
  reserve(job, std::move(*earliest));
  return true;
}

void Planner::reserve(JobIndex job, JobReservation reservation) {
  take_nodes(job, reservation.allocation, reservation.start, walltime_to_reserve(job));
  const bool is_firm = config_.reservation_policy.value == ReservationPolicy::highest || is_overdue(job);
  note(job, Reserved{reservation.start, std::move(reservation.allocation), is_firm});
}

JobReservation Planner::cancel_reservation(JobIndex job) {
  auto reserved = std::move(plan_.decisions.edit_verdict<Reserved>(job));
  note(job, NoFreeResources{});
  give_back_nodes(job, reserved.allocation, reserved.start);
  return {reserved.start, std::move(reserved.allocation)};
}

void Planner::await_victims(JobIndex job, Preempts preempts) {
  take_nodes(job, preempts.allocation, now(), entry(job).walltime);
  charge(job, preempts.allocation, 1);
  note(job, std::move(preempts));
  plan_.preemptors.push_back(job);
}

void Planner::intervene(JobIndex job, Intervention intervention) {
  intervention.at = now();
  intervention.start_count = cluster_.job(job).start_count;
  if (const auto& last = draft(job)->intervention; last && last->action == intervention.action)
    intervention.failures = last->failures;
  plan_.interventions.emplace_back(job, std::move(intervention));
  intervened_.insert(job);
}

void Planner::defer_for_limit(JobIndex job) {
  auto record = draft(job);
  defer(record, HoldReason::policy_violation, config_.deferral, now());
  const auto limit = over_limit(job, LimitLevel::soft);
  if (limit && (record->deferral || record->batch_hold)) note(job, *limit);
  save(job, record);
}

void Planner::expect_change(Instant when) {
  if (when > now()) plan_.next_change = std::min(plan_.next_change.value_or(when), when);
}

void Planner::expect_period(Instant when) {
  if (when > now()) plan_.next_period = std::min(plan_.next_period.value_or(when), when);
}

}  // namespace lanai

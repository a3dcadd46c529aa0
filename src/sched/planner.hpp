// Planner: the working state of one scheduling pass, and the operations that the pass's steps (PriorityPass, backfill,
// preemption, enforcement) are built from. Each operation keeps the Plan, the timeline and the usage counters
// consistent. The first step is in planner_queue.cpp, and the last in planner_finish.cpp.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/index_set.hpp"
#include "base/prefetch.hpp"
#include "model/plan.hpp"
#include "sched/pass_cache.hpp"
#include "sched/policy/eligibility.hpp"
#include "sched/policy/soft_walltime.hpp"

namespace lanai {

using JobQueue = std::vector<JobIndex>;

class Planner {
 public:
  // `pass_cache` must have been refreshed with the same cluster, state and time.
  Planner(PassCache& pass_cache, const Snapshot& cluster, const Config& config, const SchedulerState& state,
          Instant now);

  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const Snapshot& cluster() const { return cluster_; }
  [[nodiscard]] const SchedulerState& state() const { return state_; }
  [[nodiscard]] PlanningContext& context() { return pass_cache_; }
  [[nodiscard]] Instant now() const { return plan_.now; }
  [[nodiscard]] const AdaptiveScale& adaptive_scale() const { return plan_.adaptive; }
  [[nodiscard]] const JobEntry& entry(JobIndex job) const { return *entries_[job]; }
  [[nodiscard]] Decision decision(JobIndex job) const { return plan_.decisions[job]; }
  // Only where more than priority ranks jobs: see OrderPolicies::is_plain().
  [[nodiscard]] const JobRank& rank(JobIndex job) const { return plan_.ranks[job]; }
  JobRank& rank(JobIndex job) { return plan_.ranks[job]; }
  void set_priority(JobIndex job, std::int64_t priority) { plan_.decisions.set_priority(job, priority); }
  // An editable view of the job's record. save() puts the edits into the plan.
  [[nodiscard]] RecordDraft draft(JobIndex job) const { return {decision(job).record, cluster_.job(job)}; }
  // The waiting jobs whose start has not been sent. Highest priority first, once rank_eligible_jobs() has run.
  [[nodiscard]] const JobQueue& waiting() const { return plan_.queue; }
  // The next three lists are in the resource manager's order.
  // The jobs that hold nodes.
  [[nodiscard]] const JobQueue& active() const;
  // The jobs that hold nodes, other than those that simply run within their walltimes.
  [[nodiscard]] const JobQueue& irregular() const { return irregular_; }
  // The waiting jobs that have JobEntry::has_own_rules or JobEntry::has_detailed_record.
  [[nodiscard]] const JobQueue& exceptional() const { return exceptional_; }

  // Priority can order the queue quite unlike memory, so a walk through it should call this for each place.
  void prefetch_after(std::span<const JobIndex> queue, std::size_t place) const {
    if (is_in_order() || place + prefetch_distance >= queue.size()) return;
    prefetch(entry(queue[place + prefetch_distance]).walltime);
    prefetch(entry(queue[place + prefetch_distance]).state);
  }
  // Whether any waiting job has the flag, or a claim on nodes. If none has, a step can skip its walk through the queue.
  [[nodiscard]] bool any_waiting_job_has(Flag flag) const { return waiting_flags_.has(flag); }
  [[nodiscard]] bool any_waiting_job_has_a_claim() const { return has_claims_; }

  // Sorts the waiting jobs by priority, and applies the EligibilityFilter and the limits on waiting jobs. Returns the
  // jobs that may be scheduled, highest priority first.
  JobQueue rank_eligible_jobs();
  // Whether the job is eligible, and this pass has not yet started it, reserved for it or found a reason to block it.
  [[nodiscard]] bool is_open(JobIndex job) const { return is<NoFreeResources, BehindJob>(decision(job).verdict); }
  // Under ADAPTIVE: the job's eligible time exceeds the wait bound, or it still holds the reservation that it got for
  // being overdue.
  [[nodiscard]] bool is_overdue(JobIndex job) const { return is_overdue(entry(job), decision(job).eligible_time); }
  [[nodiscard]] bool has_soft_limits() const { return usage_.has_soft_limits(); }
  [[nodiscard]] bool is_over_limit(JobIndex job, LimitLevel level) const {
    return (level == LimitLevel::soft && entry(job).beyond_soft_queue) ||
           (entry(job).has_running_limits && breaks_running_limit(entry(job), level));
  }

  [[nodiscard]] std::optional<OverLimit> over_limit(JobIndex job, LimitLevel level) const;

  [[nodiscard]] Amount idle_procs() const { return timeline_.idle_procs(); }
  // A quick necessary test: the cluster has enough idle processors in total.
  [[nodiscard]] bool has_enough_idle_procs(JobIndex job) const { return entry(job).procs <= idle_procs(); }
  // Like has_enough_idle_procs(), but also false if a job of the same shape and no longer walltime has been found not
  // to fit.
  [[nodiscard]] bool passes_quick_fit_tests(JobIndex job) const {
    return has_enough_idle_procs(job) && !is_known_not_to_fit(entry(job));
  }
  [[nodiscard]] bool fits_now(JobIndex job) {
    return passes_quick_fit_tests(job) && !crosses_period(job) && shape_fits_now(job);
  }
  // The open jobs of `queue` that fit now and are within their hard limits. Backfill frees no resources, so no other
  // job can start once the steps before it are done.
  JobQueue jobs_that_may_fit(const JobQueue& queue);
  // For how long the job's nodes must be free for it to start now: its walltime, or else its soft walltime.
  [[nodiscard]] Seconds length_to_fit(JobIndex job) const {
    const auto& each = entry(job);
    return each.has_soft_walltime ? lanai::length_to_fit(*each.job, each.walltime, next_reservation_ - now())
                                  : each.walltime;
  }
  // Whether the job would run too far into prime, non-prime or dedicated time, or out of it, if it started now.
  [[nodiscard]] bool crosses_period(JobIndex job) const {
    return !terms_now_.empty() && planned_length(*entry(job).job, entry(job).walltime) > terms_for(job).longest;
  }
  // The nodes that the job would get now, outside the `closed` partitions; nullopt if it cannot start. The caller
  // must check the limits first. If the allocation has more processors or a longer walltime than the job requested, and
  // so breaks a limit, this returns nullopt and makes that limit the job's verdict.
  std::optional<Allocation> place_now(JobIndex job, std::span<const Name> closed = {});
  // Plans the job's start if place_now() succeeds. A shrink-to-fit job gets a walltime of at most `longest`.
  bool try_start(JobIndex job, bool backfilled, std::span<const Name> closed = {}, Seconds longest = Seconds::max());
  // Undoes the most recent try_start() that succeeded.
  void undo_start();
  // Reserves the earliest time at which the job fits outside the `closed` partitions. False if there is no such time.
  bool reserve_earliest(JobIndex job, std::span<const Name> closed, Instant not_before);
  void reserve(JobIndex job, JobReservation reservation);
  JobReservation cancel_reservation(JobIndex job);
  // Holds the nodes for a preemptor from now on, while its victims leave them.
  void await_victims(JobIndex job, Preempts preempts);
  // Defers a job whose reservation is due, but whose start would break a soft limit.
  void defer_for_limit(JobIndex job);
  // Plans an action on a job, such as a cancellation or suspension.
  void intervene(JobIndex job, Intervention intervention);
  [[nodiscard]] bool has_intervened(JobIndex job) const { return intervened_.contains(job); }
  void note(JobIndex job, Verdict verdict) { plan_.decisions.set_verdict(job, std::move(verdict)); }
  void save(JobIndex job, RecordDraft& record) {
    if (record.is_edited()) record.save_to(plan_.decisions.edit_terms(job).record);
  }
  // Records that a verdict may change at `when` through time alone, so that another pass is run then.
  void expect_change(Instant when);

  // Gives each job that still waits its final verdict, and gathers the changes to the SchedulerState. `fitting` is
  // the result of jobs_that_may_fit().
  Plan finish(const JobQueue& fitting) &&;

 private:
  [[nodiscard]] bool is_overdue(const JobEntry& entry, Seconds eligible_time) const;
  void set_adaptive_scale();
  [[nodiscard]] bool breaks_running_limit(const JobEntry& entry, LimitLevel level) const;
  [[nodiscard]] PolicyResults& results_for(const JobEntry& entry) const { return pass_cache_.results_for(entry); }
  // Whether the resource manager lists the waiting jobs in the order of the queue.
  [[nodiscard]] bool is_in_order() const { return is_by_priority_ && is_by_submit_time_; }
  [[nodiscard]] bool is_known_not_to_fit(const JobEntry& entry) const {
    const auto& known = pass_cache_.fit_cache[entry.shape->id];
    return known.too_long_at_gains == timeline_.gains() && entry.walltime >= known.too_long && !entry.has_soft_walltime;
  }
  void add_decisions();
  void list_waiting_job(JobIndex job, const JobEntry& entry);
  void list_other_job(JobIndex job, const JobEntry& entry);
  [[nodiscard]] PriorityInput priority_input(const JobEntry& entry, Seconds eligible_time) const;
  double credential_priority_of(const JobEntry& entry);
  std::int64_t priority_of(JobEntry& entry, Seconds eligible_time);
  void sort_by_priority();
  void sort_by_ranks();
  void examine(JobIndex job);
  void consult_calendar();
  [[nodiscard]] const StartTerms& terms_for(JobIndex job) const { return terms_now_[entry(job).policy->periods.bits]; }
  void check_period(JobIndex job);
  bool count_as_waiting(JobIndex job);
  [[nodiscard]] bool shape_fits_now(JobIndex job);
  [[nodiscard]] std::optional<Verdict> check_size(JobIndex job, Amount procs, Seconds walltime) const;
  std::optional<Allocation> place_for(JobIndex job, Seconds length, std::span<const Name> closed);
  Seconds lengthen(JobIndex job, Allocation& allocation, std::span<const Name> closed, Seconds most);
  std::optional<JobReservation> find_earliest(JobIndex job, std::span<const Name> closed, Instant not_before);
  [[nodiscard]] Seconds walltime_to_reserve(JobIndex job) const;
  void set_walltime(JobIndex job, Seconds walltime);
  void take_nodes(JobIndex job, const Allocation& allocation, Instant start, Seconds asked);
  void give_back_nodes(JobIndex job, const Allocation& allocation, Instant start);
  void charge(JobIndex job, const Allocation& allocation, Amount sign);
  void review(JobIndex job);
  void note_broken_limit(JobIndex job);
  void set_final_verdict(JobIndex job);
  [[nodiscard]] bool keeps_its_record(const JobEntry& entry, const Decision& decision) const;
  void update_record(JobIndex job);
  void note_busy_nodes();
  // Like expect_change(), for Plan::next_period.
  void expect_period(Instant when);

  PassCache& pass_cache_;
  std::span<JobEntry* const> entries_;
  const Timeline& timeline_;
  Usage& usage_;
  const Snapshot& cluster_;
  const Config& config_;
  const SchedulerState& state_;
  EligibilityFilter eligibility_;
  std::vector<StartTerms> terms_now_;  // by Periods::bits; empty if the calendar restricts no job
  Instant next_reservation_;           // when the next standing or administrative reservation begins
  mutable std::optional<JobQueue> active_;
  JobQueue irregular_;
  JobQueue exceptional_;
  Amount fewest_procs_ = unlimited;  // of any waiting job
  JobQueue unexamined_;              // the waiting jobs that are not JobEntry::known_eligible
  Flags waiting_flags_;
  bool has_claims_ = false;
  bool has_owners_orders_ = false;  // some waiting job has JobEntry::has_owners_order
  bool is_by_priority_ = true;      // the resource manager lists the waiting jobs by descending priority
  bool is_by_submit_time_ = true;   // and by ascending submit time
  std::unordered_map<JobIndex, OverLimit> beyond_soft_queue_;
  std::unordered_set<JobIndex> intervened_;
  bool queue_is_limited_ = false;  // a limit on waiting jobs held some job back
  IndexSet to_review_;             // the jobs whose verdict or record finish() may have to change
  Plan plan_;
};

}  // namespace lanai

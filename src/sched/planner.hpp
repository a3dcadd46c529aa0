// The state of one pass, and the few moves that its steps are made of.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/plan.hpp"
#include "sched/pass_cache.hpp"
#include "sched/policy/eligibility.hpp"

namespace lanai {

using JobQueue = std::vector<JobIndex>;

class Planner {
 public:
  // The workspace has followed the cluster and the ledger to `now`.
  Planner(PassCache& pass_cache, const Snapshot& cluster, const Config& config, const SchedulerState& state,
          Instant now);

  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const Snapshot& cluster() const { return cluster_; }
  [[nodiscard]] const SchedulerState& state() const { return state_; }
  [[nodiscard]] PlanningContext& ground() { return pass_cache_; }
  [[nodiscard]] Instant now() const { return plan_.now; }
  [[nodiscard]] const JobEntry& entry(JobIndex job) const { return *entries_[job]; }
  [[nodiscard]] const Decision& decision(JobIndex job) const { return plan_.decisions[job]; }
  [[nodiscard]] RecordDraft draft(JobIndex job) const { return {decision(job).record, cluster_.job(job)}; }
  // The waiting jobs, highest priority first.
  [[nodiscard]] const JobQueue& waiting() const { return plan_.queue; }
  // Those that the manager shows on nodes, in its order.
  [[nodiscard]] const JobQueue& active() const { return active_; }

  // Puts the waiting jobs to the EligibilityFilter, and to the limits on waiting jobs. Returns those that may be
  // scheduled.
  JobQueue rank_eligible_jobs();
  // Whether the job has neither started, nor a reservation, nor anything against it but a lack of room or a limit.
  [[nodiscard]] bool is_open(JobIndex job) const { return is<NoRoom, BehindJob>(decision(job).verdict); }
  // Under ADAPTIVE: it has waited past the bound, or was promised a time when it had.
  [[nodiscard]] bool is_overdue(JobIndex job) const { return is_overdue(entry(job), decision(job).credit); }
  [[nodiscard]] bool has_soft_limits() const { return usage_.has_soft_limits(); }
  [[nodiscard]] bool is_over_limit(JobIndex job, LimitLevel level) const {
    return (level == LimitLevel::soft && entry(job).beyond_soft_queue) ||
           usage_.broken_by(entry(job).terms->limits.running, entry(job).demand(), level) != nullptr;
  }

  [[nodiscard]] Amount idle_procs() const { return timeline_.idle_procs(); }
  [[nodiscard]] bool may_fit_now(JobIndex job) const { return entry(job).procs <= idle_procs(); }
  [[nodiscard]] bool fits_now(JobIndex job) { return may_fit_now(job) && has_room_now(job); }
  // The nodes that it would get, outside the `closed` partitions. Limits are the caller's to check, but for those that
  // only its nodes make it break, which become its verdict.
  std::optional<Allocation> place_now(JobIndex job, std::span<const Name> closed = {});
  bool try_start(JobIndex job, bool backfilled, std::span<const Name> closed = {});
  // Takes back the latest start.
  void undo_start();
  // At the earliest time that it fits outside the `closed` partitions; false if there is none.
  bool reserve_earliest(JobIndex job, std::span<const Name> closed);
  void reserve(JobIndex job, JobReservation reservation);
  JobReservation cancel_reservation(JobIndex job);
  // Keeps the nodes for it from now on.
  void await_victims(JobIndex job, Preempts preempts);
  // Its reservation is due, but starting would break a soft limit.
  void defer_for_limit(JobIndex job);
  void intervene(JobIndex job, Intervention intervention);
  [[nodiscard]] bool has_intervened(JobIndex job) const { return intervened_.contains(job); }
  void note(JobIndex job, Verdict verdict) { plan_.decisions[job].verdict = std::move(verdict); }
  void save(JobIndex job, RecordDraft& record) { record.save_to(plan_.decisions[job].record); }
  void expect_change(Instant when);

  // Gives each job that still waits its final verdict, and gathers the changes to the SchedulerState.
  Plan finish() &&;

 private:
  [[nodiscard]] bool is_overdue(const JobEntry& entry, Seconds credit) const;
  [[nodiscard]] double backlog() const;
  void enter(JobIndex job);
  void rank();
  bool examine(JobIndex job);
  bool count_as_waiting(JobIndex job);
  [[nodiscard]] std::optional<OverLimit> over_limit(JobIndex job, LimitLevel level) const;
  [[nodiscard]] bool has_room_now(JobIndex job);
  [[nodiscard]] std::optional<Verdict> check_size(JobIndex job, Amount procs, Seconds walltime) const;
  void book(JobIndex job, const Allocation& allocation, Instant start);
  void unbook(JobIndex job, const Allocation& allocation, Instant start);
  void charge(JobIndex job, const Allocation& allocation, Amount sign);
  void conclude(JobIndex job);
  void update_record(JobIndex job);
  void note_busy_nodes();
  void expect_period(Instant when);

  PassCache& pass_cache_;
  std::span<JobEntry* const> entries_;
  const Timeline& timeline_;
  Usage& usage_;
  const Snapshot& cluster_;
  const Config& config_;
  const SchedulerState& state_;
  EligibilityFilter gate_;
  JobQueue active_;
  std::unordered_map<JobIndex, OverLimit> beyond_soft_queue_;
  std::unordered_set<JobIndex> intervened_;
  bool queue_is_limited_ = false;
  Plan plan_;
};

}  // namespace lanai

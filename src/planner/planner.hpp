// The state of one pass, and the few moves that its steps are made of.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/plan.hpp"
#include "planner/workspace.hpp"
#include "policy/eligibility.hpp"

namespace lanai {

class Planner {
 public:
  // The workspace has followed the cluster and the ledger to `now`.
  Planner(Workspace& workspace, const Snapshot& cluster, const Config& config, const Ledger& ledger, Instant now);

  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const Snapshot& cluster() const { return cluster_; }
  [[nodiscard]] Instant now() const { return plan_.now; }
  [[nodiscard]] const Decision& decision(JobIndex job) const { return plan_.decisions[job]; }
  // The waiting jobs, highest priority first.
  [[nodiscard]] const std::vector<JobIndex>& waiting() const { return plan_.queue; }

  // Puts a waiting job to the Gate. Returns whether it may be scheduled.
  bool admit(JobIndex job) { return entries_[job]->cleared || examine(job); }
  // Whether the job has neither started, nor a reservation, nor anything against it but a lack of room or a limit.
  [[nodiscard]] bool is_open(JobIndex job) const { return is<NoRoom, BehindJob>(decision(job).verdict); }
  [[nodiscard]] bool has_soft_limits() const { return usage_.has_soft_limits(); }
  [[nodiscard]] bool is_over_limit(JobIndex job, LimitLevel level) const {
    return usage_.broken_by(entries_[job]->terms->throttles, entries_[job]->procs, level) != nullptr;
  }

  [[nodiscard]] Amount idle_procs() const { return timeline_.idle_procs(); }
  [[nodiscard]] bool may_fit_now(JobIndex job) const { return entries_[job]->procs <= idle_procs(); }
  [[nodiscard]] bool fits_now(JobIndex job) { return may_fit_now(job) && has_room_now(job); }
  // Starts the job if it fits now. Limits are the caller's to check.
  bool try_start(JobIndex job, bool backfilled);
  // Takes back the latest start.
  void undo_start();
  // At the earliest time that it fits; false if there is none.
  bool reserve(JobIndex job);
  void reserve(JobIndex job, JobReservation reservation);
  void cancel_reservation(JobIndex job);
  // Its reservation is due, but starting would break a soft limit.
  void defer_for_limit(JobIndex job);
  void note_behind(JobIndex job, JobIndex leader) { plan_.decisions[job].verdict = BehindJob{leader}; }

  // Gives each job that still waits its final verdict, and gathers the changes to the Ledger.
  Plan finish() &&;

 private:
  void enter(JobIndex job);
  void rank();
  bool examine(JobIndex job);
  [[nodiscard]] std::optional<OverLimit> over_limit(JobIndex job, LimitLevel level) const {
    return usage_.check(entries_[job]->terms->throttles, entries_[job]->procs, level);
  }
  [[nodiscard]] bool has_room_now(JobIndex job);
  [[nodiscard]] Window window_from(Instant start, JobIndex job) const {
    return {start, start + decision(job).walltime};
  }
  [[nodiscard]] RecordDraft draft(JobIndex job) const { return {decision(job).record, cluster_.job(job)}; }
  void conclude(JobIndex job);
  void update_record(JobIndex job);
  void expect_change(Instant when);

  Workspace& workspace_;
  std::span<JobEntry* const> entries_;
  const Timeline& timeline_;
  Usage& usage_;
  const Snapshot& cluster_;
  const Config& config_;
  Gate gate_;
  Plan plan_;
};

}  // namespace lanai

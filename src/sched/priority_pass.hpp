// PriorityPass: the step of the pass that goes through the eligible jobs in priority order. Each job starts if it fits,
// otherwise preempts if it may, otherwise gets a reservation if RESERVATIONDEPTH allows. Backfill follows.
#pragma once

#include <cstdint>
#include <vector>

#include "config/config.hpp"
#include "sched/preemption.hpp"
#include "sched/reservation_quota.hpp"

namespace lanai {

class PriorityPass {
 public:
  explicit PriorityPass(Planner& planner) : planner_{planner}, preemption_{planner}, quota_{planner} {}

  // Restores what earlier passes committed to, before any other job is considered: resumptions under way, preemptors'
  // claims on nodes, and firm reservations, which are those that are kept between passes: all under RESERVATIONPOLICY
  // HIGHEST, and otherwise those of jobs that are overdue under ADAPTIVE.
  void restore_commitments(const JobQueue& queue);
  // The order is: preemptors at the head of the queue, suspended jobs, jobs with restored reservations, jobs with
  // Flag::always_reserved, and then the rest, each group by priority.
  //
  // A job that cannot start and is not allowed a reservation closes its partitions: later jobs there are left to
  // backfill, unless they may have a reservation or may preempt. A job that is over a limit closes nothing.
  void start_or_reserve(const JobQueue& queue);
  // Under ADAPTIVE, starts the jobs that are likely enough to end before the first non-firm reservation begins, even if
  // their walltimes overlap it; see is_worth_the_risk(). Those reservations are then made again. Everything else is
  // still checked against the full walltimes.
  void start_short_jobs(const JobQueue& queue);

 private:
  [[nodiscard]] bool may_give_way(JobIndex job) const;
  [[nodiscard]] bool is_rest_left_to_backfill() const;
  [[nodiscard]] bool may_bypass_depth(JobIndex job) const;
  [[nodiscard]] std::optional<JobIndex> blocker_of(JobIndex job) const;
  void resume_and_renew();
  void renew(JobIndex job);
  void take_turn(JobIndex job);
  void close_partitions_of(JobIndex job);

  Planner& planner_;
  Preemption preemption_;
  ReservationQuota quota_;
  JobQueue holders_;          // the jobs whose reservations were restored from the last pass
  std::vector<Name> closed_;  // partitions
  JobQueue blockers_;         // for each closed partition, the job that closed it
};

}  // namespace lanai

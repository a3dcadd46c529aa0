// Going through the queue in order of priority: each job starts, preempts, or gets a reservation, while it can.
#pragma once

#include <cstdint>
#include <vector>

#include "sched/preemption.hpp"

namespace lanai {

class PriorityPass {
 public:
  explicit PriorityPass(Planner& planner)
      : planner_{planner}, preemption_{planner}, buckets_(planner.config().buckets.size()) {}

  // What earlier passes promised comes first: the room that is being made for a preemptor, and under RESERVATIONPOLICY
  // HIGHEST or for an overdue job, reservations.
  void keep_promises(const JobQueue& queue);
  // Once a job can neither start nor have a reservation, those behind it in its partitions are left to backfill, unless
  // they can have one. A job over a limit holds nobody up.
  void start_or_reserve(const JobQueue& queue);
  // Under ADAPTIVE, jobs that are expected to end well before the reservations that are not firm start in spite of
  // them, though their walltimes reach further. All else is still judged by those.
  void start_brief_jobs(const JobQueue& queue);

 private:
  // Its depth counts in each partition.
  struct Filling {
    std::unordered_map<Name, std::int64_t> reservations;
    std::vector<Name> full;
  };

  [[nodiscard]] std::span<const Name> full_for(JobIndex job) const;
  [[nodiscard]] std::optional<NoRoom::Cause> why_not_reserved(JobIndex job) const;
  [[nodiscard]] bool may_give_way(JobIndex job) const;
  [[nodiscard]] bool is_under_threshold(JobIndex job) const;
  [[nodiscard]] bool is_left_to_backfill(JobIndex job) const;
  [[nodiscard]] std::optional<JobIndex> leader_of(JobIndex job) const;
  void count_reservation(JobIndex job, std::int64_t change);
  void try_reserve(JobIndex job);
  void resume_and_renew();
  void renew(JobIndex job);
  void take_turn(JobIndex job);
  void close_partitions_of(JobIndex job);

  Planner& planner_;
  Preemption preemption_;
  std::vector<Filling> buckets_;
  JobQueue holders_;  // of reservations from the last pass
  std::int64_t all_reserved_ = 0;
  std::vector<Name> closed_;  // partitions
  JobQueue leaders_;          // the job that closed each
};

}  // namespace lanai

// Making room for a job by requeueing, suspending, checkpointing or cancelling others.
#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "sched/planner.hpp"

namespace lanai {

// Nobody is touched unless that lets the preemptor start, and it starts only when a read shows them gone.
class Preemption {
 public:
  explicit Preemption(Planner& planner);

  // By its flag, or as a reservation's owner.
  [[nodiscard]] bool is_preemptor(JobIndex job) const {
    return planner_.entry(job).flags.has(Flag::preemptor) || (!owned_.empty() && owns_any(job));
  }
  // The room that is being made for a job is its own, whoever ranks above it.
  void honour_claims(const JobQueue& queue);
  // For a job that does not fit now. One that is `in_turn` may also displace backfill, under BACKFILLPOLICY PREEMPT.
  bool try_preempt(JobIndex job, bool in_turn, std::span<const Name> closed);

 private:
  struct Victim {
    JobIndex job;
    JobAction act;
    bool leaving;  // already
    ConfigLocation rule;
  };

  [[nodiscard]] bool owns_any(JobIndex job) const;
  [[nodiscard]] std::optional<JobAction> leaves_by(JobIndex victim) const;
  [[nodiscard]] std::optional<JobAction> way_to_preempt(JobIndex victim) const;
  [[nodiscard]] bool can_be_preempted(JobIndex victim, JobIndex job) const;
  [[nodiscard]] std::optional<ConfigLocation> right_over(JobIndex victim, JobIndex job, bool in_turn) const;
  [[nodiscard]] bool is_in_the_way(JobIndex victim, JobIndex job) const;
  std::vector<Victim> candidates(JobIndex job, bool in_turn, bool only_leaving);
  void drop_those_within_soft_limits(std::vector<Victim>& victims);
  bool make_room(JobIndex job, std::vector<Victim> victims, std::span<const Name> closed);
  void set_aside(const Victim& victim, bool aside);

  Planner& planner_;
  std::vector<std::size_t> owned_;                  // the reservations in force whose owners may preempt
  std::unordered_map<JobIndex, JobAction> doomed_;  // whose resources are expected back by the next poll
  std::map<std::pair<const Shape*, const EffectivePolicy*>, Seconds>
      in_vain_;  // the shortest walltime that found no room
};

}  // namespace lanai

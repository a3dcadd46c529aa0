// Preemption: frees resources for a job by requeueing, suspending, checkpointing or cancelling running jobs (victims).
// PriorityPass calls it for jobs that do not fit now.
#pragma once

#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "sched/planner.hpp"

namespace lanai {

// A job may preempt by Maui's rules (the flags PREEMPTOR and PREEMPTEE, a reservation's owner, BACKFILLPOLICY PREEMPT),
// or by its server's preemption levels (policy/preemption_level.hpp).
//
// It lists the running jobs that the preemptor may displace: first those that are already leaving, then by lowest
// level, then by lowest priority per processor. It removes them from the timeline until the preemptor fits, and then
// puts back each victim that turns out not to be needed. No job is preempted unless that lets the preemptor start.
//
// The preemptor starts in a later pass, once a poll shows that the victims have gone. Until then it has a claim on the
// nodes, which is stored in its record.
class Preemption {
 public:
  explicit Preemption(Planner& planner);

  // Whether the job has the PREEMPTOR flag, owns an active reservation whose owner may preempt, or has a higher level
  // than some running job.
  [[nodiscard]] bool is_preemptor(JobIndex job) const {
    return planner_.entry(job).flags.has(Flag::preemptor) || (!owned_.empty() && owns_any(job)) || outranks_any(job);
  }
  // Whether some reservation lets its owner's jobs preempt now.
  [[nodiscard]] bool has_owners() const { return !owned_.empty(); }
  // Call when starts may have changed the levels of running jobs.
  void review_levels();
  // Gives the nodes that earlier passes began to clear to the jobs that claimed them, whichever jobs now rank higher.
  void honour_claims(const JobQueue& queue);
  // For a job that does not fit now; returns whether victims were found. `in_turn` means that the job is not blocked
  // behind one of higher priority, so under BACKFILLPOLICY PREEMPT it may also displace backfilled jobs. The job is not
  // placed in the `closed` partitions.
  bool try_preempt(JobIndex job, bool in_turn, std::span<const Name> closed);

  // For a job that is over a limit. One that preempts by its level may displace the jobs that use the limit up.
  bool try_preempt_for_limits(JobIndex job) {
    return outranks_any(job) && planner_.is_over_limit(job, LimitLevel::hard) && try_preempt(job, false, {});
  }

 private:
  struct Victim {
    JobIndex job;
    JobAction action;
    bool leaving;         // the job is already being stopped
    ConfigLocation rule;  // the line that allows preempting it; empty for the PREEMPTOR flag
    bool by_level = false;
  };

  enum class Outcome : std::uint8_t { preempts, does_not_preempt, too_few_victims };

  // Lower goes first: whether the job stays, its level or cost, its start time negated, its queue's place, and its
  // index.
  using VictimKey = std::tuple<bool, double, std::int64_t, std::size_t, JobIndex>;

  [[nodiscard]] bool owns_any(JobIndex job) const;
  [[nodiscard]] bool outranks_any(JobIndex job) const {
    return lowest_level_ && planner_.entry(job).policy->order.preemption != nullptr &&
           planner_.rank(job).level > *lowest_level_;
  }
  [[nodiscard]] std::optional<Victim> victim_by_level(JobIndex victim, JobIndex job) const;
  [[nodiscard]] std::optional<Victim> victim_by_right(JobIndex victim, JobIndex job, bool in_turn) const;
  [[nodiscard]] std::optional<JobAction> next_method(JobIndex victim) const;
  [[nodiscard]] bool uses_up_limit_of(JobIndex victim, JobIndex job) const;
  [[nodiscard]] bool can_start(JobIndex job) const;
  [[nodiscard]] bool would_lose_level(JobIndex job) const;
  [[nodiscard]] VictimKey key_of(JobIndex victim, bool leaving, bool by_level) const;
  [[nodiscard]] std::optional<Victim> as_victim(JobIndex other, JobIndex job, bool in_turn, bool only_leaving) const;
  std::set<VictimKey>& running_jobs();
  [[nodiscard]] bool are_its_nodes_claimed(JobIndex victim) const;
  void note_choice(const Victim& victim);
  bool preempt(JobIndex job, bool in_turn, bool only_leaving, std::span<const Name> closed);
  // The action that is already removing the job from its nodes, if any.
  [[nodiscard]] std::optional<JobAction> leaves_by(JobIndex victim) const;
  [[nodiscard]] std::optional<JobAction> way_to_preempt(JobIndex victim) const;
  [[nodiscard]] bool can_be_preempted(JobIndex victim, JobIndex job) const;
  [[nodiscard]] std::optional<ConfigLocation> right_over(JobIndex victim, JobIndex job, bool in_turn) const;
  [[nodiscard]] bool is_in_the_way(JobIndex victim, JobIndex job) const;
  // The first `most` of the job's possible victims, or all if it preempts by its level.
  std::vector<Victim> candidates(JobIndex job, bool in_turn, bool only_leaving, std::size_t most);
  void drop_those_within_soft_limits(std::vector<Victim>& victims, JobIndex job);
  Outcome preempt_until_fits(JobIndex job, std::vector<Victim> victims, std::span<const Name> closed);
  // Removes the victim from the timeline, or puts it back if `aside` is false. If `job` preempts by its level, that
  // goes for the counts of limits too.
  void set_aside(const Victim& victim, JobIndex job, bool aside);

  Planner& planner_;
  std::optional<std::int64_t> lowest_level_;  // of the running jobs whose servers have levels
  std::vector<std::size_t> owned_;            // indexes of the active reservations whose owners may preempt
  std::unordered_map<JobIndex, JobAction> chosen_victims_;  // this pass's victims, expected to be gone by the next poll
  std::optional<std::set<VictimKey>> running_jobs_;         // in the order in which they are preempted, if not by level
  std::unordered_map<Name, Amount> claimed_procs_;          // by node: what this pass's preemptors are to get
  // For each kind of job, the shortest walltime for which preemption has failed in this pass.
  std::map<std::pair<const Shape*, const EffectivePolicy*>, Seconds> failed_walltimes_;
};

}  // namespace lanai

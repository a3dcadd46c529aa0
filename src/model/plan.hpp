// The result of one scheduling pass: a verdict for every job, the jobs to start or preempt, and the changes to the
// scheduler's state. The pass only computes it; the daemon or the simulator carries it out.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "model/adaptive_scale.hpp"
#include "model/decisions.hpp"
#include "model/scheduler_state.hpp"
#include "model/share_ranking.hpp"
#include "model/verdict.hpp"

namespace lanai {

// The figures that rank a job besides its priority, and what its server is told of it.
struct JobRank {
  std::optional<double> formula;  // the value of the formula that sorts jobs; nullopt if none does
  bool formula_failed = false;    // the formula has no value for this job, which counts as 0
  std::int64_t level = 0;         // the preemption level; 0 for a normal job
  std::optional<bool> accrues;    // whether its server should count eligible time for it; nullopt to say nothing
};

struct Plan {
  Instant now;
  AdaptiveScale adaptive;            // set only if the configuration acts on predictions
  Decisions decisions;               // one for each job of the Snapshot, in its order
  std::vector<JobRank> ranks;        // like `decisions`, or empty if priority alone ranks the jobs
  std::vector<JobIndex> queue;       // the waiting jobs whose start has not been sent, highest priority first
  std::vector<JobIndex> starts;      // in the order they were chosen
  std::vector<JobIndex> preemptors;  // the jobs for which others are being preempted
  std::vector<std::pair<JobIndex, Intervention>> interventions;
  std::shared_ptr<const Reservations> reservations;   // standing and administrative
  std::vector<ShareStanding> shares;                  // fairshare, for the credentials that have a target
  std::shared_ptr<const ShareRanking> share_ranking;  // null unless a share tree ranks the users
  // Each job that has moved down the queue at its owner's wish, with the owner's job that it now follows. Sorted.
  std::vector<std::pair<JobIndex, JobIndex>> put_behind;
  NodeRecords troubled_nodes;  // nodes on which starts have failed, or that are busy without a job
  WaitModelPtr wait_model;     // the SchedulerState's
  StateUpdate changes;
  std::optional<Instant> next_change;  // when time alone will next alter a verdict
  // Like next_change, for events that recur without end: a reservation or a fairshare window begins or ends.
  std::optional<Instant> next_period;
};

}  // namespace lanai

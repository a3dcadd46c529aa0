// The result of one pass.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "model/scheduler_state.hpp"
#include "model/verdict.hpp"

namespace lanai {

struct Decision {
  // Made in place, and from one kind of verdict, as a pass makes one for every job.
  template <typename Kind>
  Decision(Kind first_verdict, std::int64_t its_priority, Seconds its_credit, Seconds its_walltime,
           const Credentials& granted, RecordPtr its_record)
      : verdict{first_verdict},
        priority{its_priority},
        credit{its_credit},
        walltime{its_walltime},
        qos{granted.qos},
        account{granted.account},
        record{std::move(its_record)} {}

  // The cause. A deferral or hold that follows from it is in the record.
  Verdict verdict;
  std::int64_t priority;
  Seconds credit;      // time waited that counts for priority
  Seconds walltime;    // as requested, or the default
  Seconds expected{};  // run time; only where the configuration acts on predictions
  Name qos;            // as granted
  Name account;        // its own, or the default
  RecordPtr record;    // with this pass's changes; may be null
};

struct Plan {
  Instant now;
  Seconds wait_bound = forever;     // the credit beyond which a job is overdue
  std::vector<Decision> decisions;  // one for each job of the Snapshot, in its order
  std::vector<JobIndex> queue;      // the waiting jobs, highest priority first
  std::vector<JobIndex> starts;     // in the order they were chosen
  std::vector<JobIndex> preemptors;
  std::vector<std::pair<JobIndex, Intervention>> interventions;
  std::shared_ptr<const Reservations> reservations;
  std::vector<ShareStanding> shares;  // of the credentials that have a target
  NodeRecords troubled_nodes;
  StateUpdate changes;
  std::optional<Instant> next_change;  // when time alone will next alter a verdict
  // The same, for what can recur without end: a reservation begins or ends, or a fairshare window does.
  std::optional<Instant> next_period;
};

}  // namespace lanai

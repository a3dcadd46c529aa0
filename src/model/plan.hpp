// The result of one pass.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/ledger.hpp"
#include "model/verdict.hpp"

namespace lanai {

struct Decision {
  // The cause. A deferral or hold that follows from it is in the record.
  Verdict verdict;
  std::int64_t priority = 0;
  Seconds credit{};    // time waited that counts for priority
  Seconds walltime{};  // as requested, or the default
  Name qos;            // as granted
  RecordPtr record;    // with this pass's changes; may be null
};

struct Plan {
  Instant now;
  std::vector<Decision> decisions;  // one for each job of the Snapshot, in its order
  std::vector<JobIndex> queue;      // the waiting jobs, highest priority first
  std::vector<JobIndex> starts;     // in the order they were chosen
  NodeRecords troubled_nodes;
  LedgerChanges changes;
  std::optional<Instant> next_change;  // when time alone will next alter a verdict
};

}  // namespace lanai

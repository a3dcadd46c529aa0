// Chooses the job records that a poll can bear on. Nearly all records need no review while their jobs stay the same.
#pragma once

#include "model/job_records.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// Calls `visit(entry)` with the id and record of each. `previous_poll` is the Snapshot with which the records were last
// compared; if it is null, all are visited.
void for_each_record_to_review(const JobRecords& records, const Snapshot* previous_poll, const Snapshot& cluster,
                               const auto& visit) {
  if (previous_poll == nullptr) {
    for (const auto& entry : records) visit(entry);
    return;
  }
  for (const auto& entry : records.needing_review()) visit(entry);
  const auto changes = cluster.changes_since(*previous_poll);
  for (const auto index : changes->gone) {
    const auto entry = records.find(previous_poll->job(index).id);
    if (entry != records.end() && !records.needing_review().contains(entry->first)) visit(*entry);
  }
}

}  // namespace lanai

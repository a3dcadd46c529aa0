// The life of an intervention in the SchedulerState: sent, and then done or failed.
#pragma once

#include <string>

#include "model/scheduler_state.hpp"

namespace lanai {

// Whether the job's last intervention is over, and if it failed, has been left alone for long enough.
bool may_intervene(const JobRecord& record, Instant now);
// When that will be, after a failure: 20 s, 40 s, ... up to an hour.
Instant retry_of(const Intervention& failed);

void record_failure(JobRecord& record, std::string refusal);
// Compares the record with a later read of its job.
void review_intervention(const Job& job, RecordDraft& record, Instant now);

}  // namespace lanai

// Tracks an Intervention, an action that Lanai takes on a job (cancel, requeue, checkpoint, suspend or resume), in the
// job's record: from sent, to done or failed, and when a failed one may be retried.
#pragma once

#include <string>

#include "model/scheduler_state.hpp"

namespace lanai {

// Whether a new action may be sent: the job's last one, if any, is done, or has failed and its retry time has come.
bool may_intervene(const JobRecord& record, Instant now);
// When a failed action may be retried: after 20 s, 40 s, ... up to an hour.
Instant retry_of(const Intervention& failed);

// Marks the record's intervention as failed, with the server's message.
void record_failure(JobRecord& record, std::string refusal);
// Marks the intervention as done if `job`, from a later poll, shows its effect, or as failed if that takes too long.
void review_intervention(const Job& job, RecordDraft& record, Instant now);

}  // namespace lanai

// A server's jobs get other ids when its name or its job_suffix_alias changes: 2.head becomes 2.head.example.org.
#pragma once

#include "model/scheduler_state.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// Moves all that the SchedulerState has on such a job to its new id.
StateUpdate follow_renamed_jobs(const Snapshot& cluster, const SchedulerState& state);

}  // namespace lanai

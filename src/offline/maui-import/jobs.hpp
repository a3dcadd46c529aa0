// Carries over what Maui knew of each job: holds, priority, QOS, waiting credit and suspension.
#pragma once

#include "offline/maui-import/maui_state.hpp"
#include "offline/maui-import/source.hpp"

namespace lanai::migrate {

// Returns whether it added a job.
bool read_job(const Entry& entry, MauiState& legacy);

void inherit_jobs(const MauiState& legacy, const Snapshot& cluster, const Config& config, const SchedulerState& state,
                  Instant now, MauiImport& inheritance);

}  // namespace lanai::migrate

// Imports what Maui's checkpoint records about each job: holds, system priority, QOS, eligible time and suspension.
#pragma once

#include "offline/maui-import/maui_state.hpp"
#include "offline/maui-import/source.hpp"

namespace lanai::migrate {

// Parses a JOB entry into `maui.jobs`. Returns false, and records the problem in `maui`, if the entry cannot be read.
bool read_job(const Entry& entry, MauiState& maui);

// Adds to `result` the updated record of each saved job that is still in `cluster`, and the report's lines for those
// jobs.
void import_jobs(const MauiState& maui, const Snapshot& cluster, const Config& config, const SchedulerState& state,
                 Instant now, MauiImport& result);

}  // namespace lanai::migrate

// Imports fairshare usage from Maui's FS.<time> files, one for each fairshare window, so that Lanai's accounting
// continues from where Maui's stopped.
#pragma once

#include "offline/maui-import/maui_state.hpp"

namespace lanai::migrate {

// Adds to `maui` the files in `folder` that were written after `since`, and whose windows are still within FSDEPTH.
void read_usage(const Path& folder, const FairshareConfig& fairshare, Instant since, Instant now, MauiState& maui);

// Adds to `result` the imported usage and the time from which Lanai charges running jobs. Does nothing if it is not
// known when Maui's accounting stopped.
void import_usage(const MauiState& maui, const Snapshot& cluster, const Config& config, const SchedulerState& state,
                  Instant now, MauiImport& result);

}  // namespace lanai::migrate

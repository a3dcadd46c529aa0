// Carries over fairshare usage from Maui's FS files, and lets the accounts go on from where those end.
#pragma once

#include "offline/maui-import/maui_state.hpp"

namespace lanai::migrate {

// Only the windows that still count.
void read_usage(const Path& folder, const FairshareConfig& fairshare, Instant since, Instant now, MauiState& legacy);

void inherit_usage(const MauiState& legacy, const Snapshot& cluster, const Config& config, const SchedulerState& state,
                   Instant now, MauiImport& inheritance);

}  // namespace lanai::migrate

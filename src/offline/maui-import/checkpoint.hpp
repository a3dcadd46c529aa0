// Reads Maui's checkpoint file, maui.ck, which holds the jobs' holds and priorities and the reservations. If the file
// is truncated, the missing entries are taken from its backup, maui.ck.1, and the truncation is still listed in
// MauiState::lost.
#pragma once

#include "offline/maui-import/maui_state.hpp"

namespace lanai::migrate {

// The time recorded in the checkpoint's first line, which does not change when the file is copied or touched. Null if
// the file is missing or has no such time.
std::optional<Instant> recorded_time_of(const Path& file);
// Adds the checkpoint's jobs, reservations and any problems to `maui`. Does nothing if the file was not modified after
// `since`. Throws Error if the file cannot be read.
void read_checkpoint(const Path& file, Instant since, Instant now, MauiState& maui);

}  // namespace lanai::migrate

// Reads maui.ck, and what its backup can add if it has been cut short.
#pragma once

#include "offline/maui-import/maui_state.hpp"

namespace lanai::migrate {

// When it says that it was written, which stays so when the file is copied or touched.
std::optional<Instant> own_time_of(const Path& file);
void read_checkpoint(const Path& file, Instant since, Instant now, MauiState& legacy);

}  // namespace lanai::migrate

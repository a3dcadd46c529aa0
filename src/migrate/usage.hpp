// Carries over fairshare usage from Maui's FS files, and lets the accounts go on from where those end.
#pragma once

#include "migrate/legacy.hpp"

namespace lanai::migrate {

// Only the windows that still count.
void read_usage(const Path& folder, const FairshareConfig& fairshare, Instant since, Instant now, Legacy& legacy);

void inherit_usage(const Legacy& legacy, const Snapshot& cluster, const Config& config, const Ledger& ledger,
                   Instant now, Inheritance& inheritance);

}  // namespace lanai::migrate

// Imports the administrative reservations in Maui's checkpoint, which were made with setres. Standing reservations are
// not imported, as Lanai creates them from maui.cfg.
#pragma once

#include "offline/maui-import/maui_state.hpp"
#include "offline/maui-import/source.hpp"

namespace lanai::migrate {

// Parses a RESERVATION entry into `maui.reservations`, and records any problems in `maui`. Returns whether a
// reservation was added.
bool read_reservation(const Entry& entry, Instant now, MauiState& maui);

// Adds to `result` the saved reservations that have not ended, merged with those in `state`, and the report's lines for
// them.
void import_reservations(const MauiState& maui, const Snapshot& cluster, const Config& config,
                         const SchedulerState& state, Instant now, MauiImport& result);

}  // namespace lanai::migrate

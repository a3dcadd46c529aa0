// Carries over the reservations that were made with setres. Maui saves no others.
#pragma once

#include "offline/maui-import/maui_state.hpp"
#include "offline/maui-import/source.hpp"

namespace lanai::migrate {

// Returns whether it added a reservation.
bool read_reservation(const Entry& entry, Instant now, MauiState& legacy);

void inherit_reservations(const MauiState& legacy, const Snapshot& cluster, const Config& config,
                          const SchedulerState& state, Instant now, MauiImport& inheritance);

}  // namespace lanai::migrate

// Carries over the reservations that were made with setres. Maui saves no others.
#pragma once

#include "migrate/legacy.hpp"
#include "migrate/source.hpp"

namespace lanai::migrate {

// Returns whether it added a reservation.
bool read_reservation(const Entry& entry, Instant now, Legacy& legacy);

void inherit_reservations(const Legacy& legacy, const Snapshot& cluster, const Config& config, const Ledger& ledger,
                          Instant now, Inheritance& inheritance);

}  // namespace lanai::migrate

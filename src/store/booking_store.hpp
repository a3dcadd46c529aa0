// Reservations on disk. These are parts of a LedgerStore's load and commit.
#pragma once

#include "model/reservation.hpp"
#include "store/sqlite.hpp"

namespace lanai {

// Of a reservation's rules, only what setres can give is stored.
Bookings load_bookings(const sqlite::Database& database);
void write_bookings(const sqlite::Database& database, const Bookings& bookings);

}  // namespace lanai

// Reservations on disk. These are parts of a SqliteStateStore's load and commit.
#pragma once

#include "model/reservation.hpp"
#include "storage/sqlite.hpp"

namespace lanai {

// Of a reservation's rules, only what setres can give is stored.
ReservationRecords load_reservation_records(const sqlite::Database& database);
void write_reservation_records(const sqlite::Database& database, const ReservationRecords& reservation_records);

}  // namespace lanai

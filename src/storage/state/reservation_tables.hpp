// Loads and writes the ReservationRecords in lanai.db, for SqliteStateStore. Of a reservation's rules, only what setres
// can give is stored: a standing reservation's rules come from maui.cfg.
#pragma once

#include "model/reservation.hpp"
#include "storage/record_table.hpp"

namespace lanai {

// A row of the table "reservation_parts": a node that a reservation holds, a node feature that it requires, or one
// resource of its task.
struct ReservationPartRow {
  std::int64_t reservation = 0;  // its index among the ReservationRecords
  std::string role;              // "node", "feature" or "task"
  std::int64_t position = 0;     // orders the rows of one reservation
  Name name;
  Amount amount = 0;  // the tasks on the node, or the amount of the resource

  LANAI_FIELDS(reservation, role, position, name, amount)
};

// Keeps its statements prepared. All methods throw Error.
class ReservationTables {
 public:
  explicit ReservationTables(const sqlite::Database& database);

  [[nodiscard]] ReservationRecords load() const;
  // Replaces all that are stored.
  void write(const ReservationRecords& records);

 private:
  const sqlite::Database& database_;
  sqlite::RecordWriter<ReservationRecord> reservations_;
  sqlite::RecordWriter<ReservationPartRow> parts_;
  sqlite::RecordWriter<AccessEntry> access_;
};

}  // namespace lanai

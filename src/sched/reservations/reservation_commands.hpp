// The changes that the commands `setres` and `releaseres` make to the stored reservation records. On failure these
// functions throw Error and change nothing.
#pragma once

#include <string_view>

#include "model/plan.hpp"

namespace lanai {

struct Config;

// The administrative reservation that `setres` asks for.
struct ReservationSpec {
  ReservationRules rules;
  Window window;
  bool or_more = false;  // take as many tasks as are free, with `rules.tasks` as the minimum
};

// Chooses the nodes, and returns the records with the new reservation appended. `plan` must be the latest plan, made
// with these records.
ReservationRecords create_reservation(ReservationSpec spec, const Snapshot& cluster, const Config& config,
                                      const Plan& plan, ReservationRecords reservation_records);

// Finds a reservation by its id, or by its name if exactly one has that name.
const Reservation& find_reservation(const Reservations& reservations, std::string_view id);
// Returns the records with the reservation released. A standing reservation is released only for that one period. A
// permanent one, or one that the resource manager made, cannot be released.
ReservationRecords release_reservation(const Reservation& reservation, ReservationRecords reservation_records);

}  // namespace lanai

// What setres and releaseres do to the SchedulerState. Both throw Error, having changed nothing.
#pragma once

#include <string_view>

#include "config/config.hpp"
#include "model/plan.hpp"

namespace lanai {

struct ReservationSpec {
  ReservationRules rules;
  Window window;
  bool or_more = false;  // as many tasks as are free, and at least those of the rules
};

// `plan` is the latest, and was made with `bookings`. The new one comes last.
ReservationRecords book_reservation(ReservationSpec order, const Snapshot& cluster, const Config& config,
                                    const Plan& plan, ReservationRecords reservation_records);

// By its id, or by its name if only one has that.
const Reservation& find_reservation(const Reservations& reservations, std::string_view id);
// A standing one is released for that period alone.
ReservationRecords release_reservation(const Reservation& reservation, ReservationRecords reservation_records);

}  // namespace lanai

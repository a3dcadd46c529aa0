// What setres and releaseres do to the Ledger. Both throw Error, having changed nothing.
#pragma once

#include <string_view>

#include "config/config.hpp"
#include "model/plan.hpp"

namespace lanai {

struct BookingOrder {
  ReservationRules rules;
  Window window;
  bool or_more = false;  // as many tasks as are free, and at least those of the rules
};

// `plan` is the latest, and was made with `bookings`. The new one comes last.
Bookings book_reservation(BookingOrder order, const Snapshot& cluster, const Config& config, const Plan& plan,
                          Bookings bookings);

// By its id, or by its name if only one has that.
const Reservation& find_reservation(const Reservations& reservations, std::string_view id);
// A standing one is released for that period alone.
Bookings release_reservation(const Reservation& reservation, Bookings bookings);

}  // namespace lanai

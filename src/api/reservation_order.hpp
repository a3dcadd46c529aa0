// From what a client asks of setres to an order for the planner.
#pragma once

#include "explain/report.hpp"
#include "planner/booking.hpp"

namespace lanai {

// Throws Error, naming the part that is wrong.
BookingOrder order_of(const ReservationRequest& request, std::string_view user, Instant now);

}  // namespace lanai

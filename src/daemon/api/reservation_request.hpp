// From what a client asks of setres to an order for the planner.
#pragma once

#include "protocol/job_report.hpp"
#include "sched/reservations/reservation_commands.hpp"

namespace lanai {

// Throws Error, naming the part that is wrong.
ReservationSpec order_of(const ReservationRequest& request, std::string_view user, Instant now);

}  // namespace lanai

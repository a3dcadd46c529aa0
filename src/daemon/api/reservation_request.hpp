// Checks the text fields of a setres request (times, nodes, access list, name), and converts them to a ReservationSpec.
#pragma once

#include "protocol/job_report.hpp"
#include "sched/reservations/reservation_commands.hpp"

namespace lanai {

// Throws Error, naming the part that is wrong.
ReservationSpec reservation_spec_of(const ReservationRequest& request, std::string_view user, Instant now);

}  // namespace lanai

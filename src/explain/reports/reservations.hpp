// From a View to the reports on its reservations.
#pragma once

#include "explain/view.hpp"
#include "protocol/job_report.hpp"

namespace lanai {

// On one of its nodes.
Amount procs_held(const Reservation& reservation, Amount tasks, const Node& node);
ReservationSummary summarise(const View& view, const Reservation& reservation);
// Nothing unless the job has its nodes, or is to have them.
std::optional<ReservationSummary> reservation_of(const View& view, JobIndex index);

// Those of jobs, and then the others.
// With a `reader`, it leaves out the jobs that their manager hides from that user.
ReservationReport list_reservations(const View& view, std::optional<std::string_view> reader = {});
ReservationDetails detail_reservations(const View& view);

}  // namespace lanai

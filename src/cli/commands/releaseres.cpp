#include "cli/client.hpp"
#include "cli/commands.hpp"

namespace lanai::commands {
namespace {

struct ReleasedLayout {};

void print_text(const Answer<ReservationReport>& answer, ReleasedLayout /*layout*/) {
  for (const auto& each : answer.report.reservations) fmt::print("\n\nreleased User reservation '{}'\n\n\n", each.id);
}

}  // namespace

int releaseres(Arguments& arguments) {
  ReleaseRequest request;
  arguments.list("RESERVATION", request.reservations,
                 "Reservation ids, as showres prints them. A standing reservation is released for that one period");
  arguments.about(
      "Either all the reservations are released, or none is. A name without its number (maint for maint.0) is enough "
      "if only one reservation has that name.",
      {"releaseres maint.0"});
  Client client{arguments};
  emit(client.ask<ReservationReport>("/v1/reservations/release", to_json(request)), client.format(), ReleasedLayout{});
  return 0;
}

}  // namespace lanai::commands

// Works out which nodes an imported Maui reservation should hold. Maui's checkpoint has no list of a reservation's
// nodes, only a host expression and their number.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "offline/maui-import/maui_state.hpp"
#include "sched/policy/inventory.hpp"

namespace lanai::migrate {

struct ReservationNodes {
  std::vector<ReservedNode> held;  // empty if no node matches
  std::string caveat;              // for the report: how `held` may differ from what Maui had; empty if it does not
};

// Whether `hosts` is a list of names (node1|node2) or a valid regular expression.
bool is_host_expression(std::string_view hosts);
// Reads the saved hosts both as a list of names and as a regular expression, and takes the result whose size is closer
// to the saved number of nodes. If neither has that number, this may reserve more nodes than Maui had, and `caveat`
// says so.
ReservationNodes place_reservation(const SavedReservation& saved, const Inventory& inventory);

}  // namespace lanai::migrate

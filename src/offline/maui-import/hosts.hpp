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
// If the saved data is ambiguous, reserves more rather than less, as Maui does when it restarts.
ReservationNodes place_reservation(const SavedReservation& saved, const Inventory& inventory);

}  // namespace lanai::migrate

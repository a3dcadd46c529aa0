// Works out which nodes a reservation had, from the expression and the counts that Maui saved.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "offline/maui-import/maui_state.hpp"
#include "sched/policy/inventory.hpp"

namespace lanai::migrate {

struct Placing {
  std::vector<Holding> held;
  std::string doubt;  // how it may differ from what Maui had
};

bool is_host_expression(std::string_view hosts);
// Where it is in doubt it takes more, as Maui does when it restarts.
Placing place_reservation(const SavedReservation& saved, const Inventory& inventory);

}  // namespace lanai::migrate

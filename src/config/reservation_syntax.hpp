// How the parts of a reservation are written, in SRCFG and for setres alike. All of these throw Error.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/reservation.hpp"

namespace lanai {

// node0[1-4],gpu[0-9]{1,2}
std::vector<std::string> parse_node_expressions(std::string_view text);
// alice,!bob,carol- as copies of `kind`, each with its own name or number and its suffix.
void add_access_entries(std::string_view text, AccessEntry kind, std::vector<AccessEntry>& access);
// PROCS:2;MEM:512, or with = for the colons. Empty for a whole node.
Resources parse_task(std::string_view text);
// Returns the words that mean nothing here.
std::vector<std::string> add_reservation_flags(std::string_view text, FlagSet<ReservationFlag>& flags);

}  // namespace lanai

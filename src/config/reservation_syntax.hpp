// Parsers for the parts of a reservation's definition, which SRCFG in maui.cfg and the `setres` command write alike.
// They throw Error if the text is malformed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/reservation.hpp"

namespace lanai {

// Splits a host list, such as node0[1-4],gpu[0-9]{1,2}, into its node expressions, and checks each.
std::vector<std::string> parse_node_expressions(std::string_view text);
// Parses an access list, such as alice,!bob,carol-, and appends its entries to `access`. Each entry is a copy of `kind`
// with its own name or number, and with the rule or affinity that its suffix selects: * required, ! refused (also as
// a prefix), + positive affinity (the default), = neutral, - negative.
void add_access_entries(std::string_view text, AccessEntry kind, std::vector<AccessEntry>& access);
// Parses the resources of one task, such as PROCS:2;MEM:512 or PROCS=2. An empty result means a whole node.
Resources parse_task(std::string_view text);
// Adds the flags that the text names, such as BYNAME,SPACEFLEX. Returns the words that are not flags.
std::vector<std::string> add_reservation_flags(std::string_view text, FlagSet<ReservationFlag>& flags);

}  // namespace lanai

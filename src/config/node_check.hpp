// Checks a configuration against the nodes that it will meet.
#pragma once

#include "config/config.hpp"
#include "config/diagnostic.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// Where the node expressions match nothing, or fewer nodes than they did in Maui.
Diagnostics check_node_expressions(const Config& config, const NodeList& nodes);

}  // namespace lanai

// Checks the node names and expressions in maui.cfg against a list of nodes, for `lanai check-config`, `lanai plan` and
// the simulator. The daemon does not call it.
#pragma once

#include "config/diagnostic.hpp"
#include "model/snapshot.hpp"

namespace lanai {

struct Config;

// Warns of a NODECFG for a node that does not exist, and of a HOSTLIST expression that matches no node, or fewer nodes
// than it did in Maui (which also matched parts of names). An expression too costly to evaluate is an error.
Diagnostics check_node_expressions(const Config& config, const NodeList& nodes);

}  // namespace lanai

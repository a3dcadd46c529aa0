// Builds the report on nodes that checknode, diagnose -n and the dashboard show: each node's state, resources, jobs,
// reservations and warnings.
#pragma once

#include "explain/node_watch.hpp"
#include "explain/view.hpp"
#include "protocol/node_report.hpp"

namespace lanai {

// Lists every node, or just the node `only` if that is given.
NodeListing list_nodes(const View& view, const NodeHistory& history, std::optional<NodeIndex> only, Instant now);

}  // namespace lanai

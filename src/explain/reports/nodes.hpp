// From a View to the reports on its nodes.
#pragma once

#include "explain/node_watch.hpp"
#include "explain/view.hpp"
#include "protocol/node_report.hpp"

namespace lanai {

// All of them, or only one.
NodeListing list_nodes(const View& view, const NodeHistory& history, std::optional<NodeIndex> only, Instant now);

}  // namespace lanai

// An Allocation says only how much of each node a job gets. OpenPBS must be told the node of each task, so its adapter
// uses lay_out_tasks() to recover that.
#pragma once

#include <optional>
#include <vector>

#include "model/snapshot.hpp"

namespace lanai {

// Returns result[g][t], the index in `allocation` of the node for task t of request.groups[g]. Returns nullopt if no
// layout of the request's tasks is found that adds up to the allocation.
std::optional<std::vector<std::vector<std::size_t>>> lay_out_tasks(const Request& request, const Allocation& allocation,
                                                                   const NodeList& nodes);

}  // namespace lanai

// An allocation says how much a job has of each node. Some managers must be told where each of its tasks goes.
#pragma once

#include <optional>
#include <vector>

#include "model/snapshot.hpp"

namespace lanai {

// For each group of the request, the place in the allocation of each of its tasks. Nothing if the two do not match.
std::optional<std::vector<std::vector<std::size_t>>> lay_out_tasks(const Request& request, const Allocation& allocation,
                                                                   const NodeList& nodes);

}  // namespace lanai

// Rewrites a job's request as the site's policy requires, before ShapeCache resolves it against the nodes: for example,
// drops ignored host lists, confines the job to a reservation, or merges its tasks onto one node.
#pragma once

#include <vector>

#include "sched/placement/access.hpp"

namespace lanai {

// Returns one amended request for each processor count (width) that the job accepts, the widest first. Empty if the
// request needs no change and has only one width.
std::vector<Request> amend(const Request& request, const Access& access, const Inventory& inventory,
                           const Config& config);

}  // namespace lanai

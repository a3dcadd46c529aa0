// What the site's policy makes of a request.
#pragma once

#include <vector>

#include "sched/placement/access.hpp"

namespace lanai {

// One request for each width that will do, the widest first. Empty if the request stands as it is.
std::vector<Request> amend(const Request& request, const Access& access, const Inventory& inventory,
                           const Config& config);

}  // namespace lanai

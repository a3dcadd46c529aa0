// Reduces the processors that a node offers to new jobs according to its measured load average, as the site's
// availability policy and MAXLOAD require. Occupancy applies the result in each pass.
#pragma once

#include "config/node_policy.hpp"

namespace lanai {

struct ProcOffer {
  Amount procs = 0;
  const ConfigLocation* rule = nullptr;  // the line that reduced `procs`; null if none did, or a default did
};

// `procs` is the node's total, and `free` is what its jobs' requests leave of that.
ProcOffer procs_on_offer(double load, Amount procs, Amount free, const NodePolicy& policy, const NodeConfig& config);

}  // namespace lanai

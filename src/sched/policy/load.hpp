// What a node's measured load takes from the processors that it offers.
#pragma once

#include "config/node_policy.hpp"

namespace lanai {

struct ProcOffer {
  Amount procs = 0;
  const ConfigLocation* rule = nullptr;  // that lowered them, unless it is a default
};

// `free` is what the jobs' requests leave of `procs`.
ProcOffer procs_on_offer(double load, Amount procs, Amount free, const NodePolicy& policy, const NodeConfig& config);

}  // namespace lanai

// The scheduling pass. It is deterministic and does no I/O; the daemon, `plan` and the tests all call it.
#pragma once

#include "config/config.hpp"
#include "model/plan.hpp"

namespace lanai {

Plan schedule(const Snapshot& cluster, const Config& config, const Ledger& ledger, Instant now);

}  // namespace lanai

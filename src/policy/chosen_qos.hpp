// What setqos does. The resource manager knows nothing of it, so it is laid over each read.
#pragma once

#include <memory>
#include <span>

#include "model/ledger.hpp"
#include "model/snapshot.hpp"

namespace lanai {

LedgerChanges choose_qos(ChosenQos choice, std::span<const Job* const> jobs, const Ledger& ledger);

// The cluster as if each job had asked for its chosen QOS.
std::shared_ptr<const Snapshot> with_chosen_qos(std::shared_ptr<const Snapshot> cluster, const Ledger& ledger);

}  // namespace lanai

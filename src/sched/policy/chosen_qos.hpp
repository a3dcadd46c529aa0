// What setqos does. The resource manager knows nothing of it, nor of a fallback account, so they are laid over each
// read.
#pragma once

#include <memory>
#include <span>

#include "model/scheduler_state.hpp"
#include "model/snapshot.hpp"

namespace lanai {

StateUpdate choose_qos(ChosenQos choice, std::span<const Job* const> jobs, const SchedulerState& state);

// The cluster as if each job had asked for its chosen QOS, and for the account that pays for it.
std::shared_ptr<const Snapshot> with_chosen_credentials(std::shared_ptr<const Snapshot> cluster,
                                                        const SchedulerState& state);

}  // namespace lanai

// Credentials that Lanai overrides: a QOS set with `setqos`, and a fallback account that pays for a job. The resource
// manager knows of neither, so they are stored in the job's record and applied to every poll's Snapshot.
#pragma once

#include <memory>
#include <span>

#include "model/scheduler_state.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// The update for `setqos`.
StateUpdate choose_qos(ChosenQos choice, std::span<const Job* const> jobs, const SchedulerState& state);

// The cluster as if each job had requested its chosen QOS and the account that pays for it. A preemptee that was
// rerunnable when it started also stays restartable.
std::shared_ptr<const Snapshot> with_chosen_credentials(std::shared_ptr<const Snapshot> cluster,
                                                        const SchedulerState& state);

}  // namespace lanai

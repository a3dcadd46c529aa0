// Separates a Plan's observations, which are true whether or not the plan is carried out, from its decisions. The
// daemon stores only the observations when it is not acting on its plans, as when scheduling is stopped.
#pragma once

#include "model/plan.hpp"

namespace lanai {

// Returns the changes that only record what the pass saw: since when a job has been suspended, overusing resources or
// accruing no eligible time, and since when a node has been down or busy without a job. Deferrals, holds and
// reservations are decisions, and are left out.
StateUpdate observations_of(const Plan& plan, const SchedulerState& state);

}  // namespace lanai

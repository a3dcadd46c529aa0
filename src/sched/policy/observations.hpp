// The part of a plan that is true whether or not anybody acts on the plan.
#pragma once

#include "model/plan.hpp"

namespace lanai {

// The changes that only record what the pass saw: since when a job has been suspended or has earned no waiting credit,
// and since when a node has been busy without a job. Deferrals, holds and reservations are effects, and are left out.
StateUpdate observations_of(const Plan& plan, const SchedulerState& state);

}  // namespace lanai

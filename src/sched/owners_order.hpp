// Lets users order their own waiting jobs with qsub -p and qorder. A job that its owner wants to run later moves down
// the queue, to just behind the owner's jobs that are to go first. No job ever moves up: if two jobs exchanged places,
// a user could lend the place of one old job to any number of new ones.
//
// Only eligible jobs with the same credentials are compared, and not those that an administrator has given a priority.
#pragma once

#include <span>
#include <vector>

#include "model/plan.hpp"
#include "sched/pass_cache.hpp"

namespace lanai {

// Plan::queue must be sorted by priority. A job that moves takes the priority of the job that it follows, and is listed
// in Plan::put_behind. `entries` is indexed by JobIndex.
void apply_owners_order(std::span<JobEntry* const> entries, Plan& plan);

}  // namespace lanai

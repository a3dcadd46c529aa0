// Explains why the resource manager itself keeps a job from being scheduled: a hold, a dependency, a start time in the
// future, a routing queue, and so on. Both functions are for jobs with the verdict NotOffered, and name that resource
// manager's own commands.
#pragma once

#include <string>

#include "explain/view.hpp"

namespace lanai {

// A phrase for the pending reason: "held by PBS for its dependencies".
std::string name_rm_hold(const View& view, JobIndex index);
// Sentences for checkjob, which also say what would release the job.
std::string describe_rm_hold(const View& view, JobIndex index);

}  // namespace lanai

// Explains a job's deferral and the holds that Lanai has on it, for checkjob. A deferral is a temporary hold on a job
// that cannot run. The resource manager's own holds are explained in held_by_rm.hpp.
#pragma once

#include <string>
#include <vector>

#include "explain/view.hpp"

namespace lanai {

// Sentences that say since or until when the job is held, why, and which command releases it. Empty if the job is
// neither deferred nor held.
std::vector<std::string> describe_deferral_and_holds(const View& view, JobIndex index);

}  // namespace lanai

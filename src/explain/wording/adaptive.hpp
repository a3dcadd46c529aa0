// Explains in checkjob how BACKFILLPOLICY ADAPTIVE affects a waiting job. That policy lets jobs that are predicted to
// be short overtake others, until those have waited for longer than ADAPTIVEMAXWAIT.
#pragma once

#include <string>

#include "explain/view.hpp"

namespace lanai {

// Returns one sentence, or an empty string if the policy is off or does not affect this job.
std::string describe_adaptive(const View& view, JobIndex index);

}  // namespace lanai

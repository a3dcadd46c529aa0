// The full explanation that checkjob prints for a job. It answers "why won't my job run?", and also describes jobs that
// are running or finished.
#pragma once

#include <string>

#include "explain/view.hpp"

namespace lanai {

// Returns one paragraph: the cause with its numbers, the configuration line behind it, why the nodes reject the job,
// and what would let the job run.
std::string why(const View& view, JobIndex index);

}  // namespace lanai

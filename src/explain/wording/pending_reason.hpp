// One line on why a job waits.
#pragma once

#include <string>

#include "explain/view.hpp"

namespace lanai {

// For the job's PBS comment, so it has no number that changes while the cause stays. Empty for a job that does not
// wait.
std::string brief(const View& view, JobIndex index);

// For checkjob and showq -b: in Maui's words where scripts may look for them, and else the brief cause.
std::string maui_message(const View& view, JobIndex index);

}  // namespace lanai

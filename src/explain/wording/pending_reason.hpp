// A job's pending reason: one line that says why the job is waiting. It is written to the job's comment in the resource
// manager and to the history. wording/why.hpp has the full explanation.
#pragma once

#include <string>

#include "explain/view.hpp"

namespace lanai {

// The line holds no number that changes while the cause stays the same, so that the job's comment is rarely rewritten.
// Empty for a job that is not waiting, unless Lanai is suspending, requeueing or cancelling it.
std::string pending_reason(const View& view, JobIndex index);

// The message that checkjob and showq -b print: Maui's exact words for an exceeded limit, as scripts look for them, and
// otherwise the pending reason without its prefix ("deferred: ", ...) and without any remark on an earlier requeue.
std::string maui_message(const View& view, JobIndex index);

}  // namespace lanai

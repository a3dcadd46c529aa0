// Estimates when a job that has not been submitted yet would start, and which smaller or shorter request would start
// sooner. The daemon's /v1/outlook route uses it.
#pragma once

#include "explain/view.hpp"
#include "offline/whatif/submission.hpp"
#include "protocol/advice_report.hpp"

namespace lanai::advise {

// Each estimate costs one scheduling pass over the View's cluster with the job added. The search for alternatives stops
// when `keep_going` returns false. `state` is the SchedulerState that belongs to the View (the record of the daemon's
// latest pass). Throws Error if the server would refuse the job.
RequestOutlook estimate_request(const Submission& submission, const View& view, const SchedulerState& state,
                                const std::function<bool()>& keep_going);

}  // namespace lanai::advise

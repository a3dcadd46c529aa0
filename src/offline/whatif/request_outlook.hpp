// Estimates when a job that has not been submitted yet would start, and which smaller or shorter request would start
// sooner. The daemon's /v1/outlook route uses it.
#pragma once

#include "explain/view.hpp"
#include "protocol/advice_report.hpp"

namespace lanai::advise {

// Makes a queued job from a resource list in the syntax of TORQUE's or OpenPBS's qsub -l. Throws Error if the list is
// invalid.
Job job_from_resource_list(std::string_view resources, const Credentials& credentials, Instant now);

// Each estimate costs one scheduling pass over the View's cluster with the job added. The search for alternatives stops
// when `keep_going` returns false. `state` is the SchedulerState that belongs to the View (the record of the daemon's
// latest pass).
RequestOutlook estimate_request(const Job& job, const View& view, const SchedulerState& state,
                                const std::function<bool()>& keep_going);

}  // namespace lanai::advise

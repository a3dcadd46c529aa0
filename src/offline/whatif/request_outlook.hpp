// When a job that has not been submitted would start, and what less would start sooner.
#pragma once

#include "explain/view.hpp"
#include "protocol/advice_report.hpp"

namespace lanai::advise {

// `resources` are as for qsub -l, of TORQUE or OpenPBS. Throws Error.
Job job_asking_for(std::string_view resources, const Credentials& credentials, Instant now);

// Each is a pass over the View's cluster with the job in it. It looks for alternatives for as long as `goes_on`.
RequestOutlook look_ahead(const Job& job, const View& view, const SchedulerState& state,
                          const std::function<bool()>& goes_on);

}  // namespace lanai::advise

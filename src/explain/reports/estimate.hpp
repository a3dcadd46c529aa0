// Builds showstart's answer to "when will my job start?", and the predicted run time and start that checkjob adds when
// the site schedules by run-time predictions.
#pragma once

#include "explain/view.hpp"
#include "protocol/job_report.hpp"

namespace lanai {

// The job's predicted run time, in seconds. Null if the job has finished, or the configuration does not use
// predictions.
std::optional<std::int64_t> expected_run_of(const View& view, JobIndex index);
// The job's start, in seconds since the epoch, if all jobs run for their predicted times. Null unless the configuration
// uses predictions and the job is in showq's idle list.
std::optional<std::int64_t> expected_start_of(const View& view, JobIndex index);
// See View::start_range().
std::optional<StartRangeReport> start_range_of(const View& view, JobIndex index);

// The job's start time, with its basis (started, reservation, forecast, ...) and a remark on how reliable it is.
StartEstimate estimate_start(const View& view, JobIndex index);

}  // namespace lanai

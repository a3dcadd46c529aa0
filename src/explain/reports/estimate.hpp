// The answer to "when will my job start?".
#pragma once

#include "explain/view.hpp"
#include "protocol/job_report.hpp"

namespace lanai {

// In seconds. Each is none unless the configuration acts on predictions, and the second unless the job is in line.
std::optional<std::int64_t> expected_run_of(const View& view, JobIndex index);
std::optional<std::int64_t> expected_start_of(const View& view, JobIndex index);

StartEstimate estimate_start(const View& view, JobIndex index);

}  // namespace lanai

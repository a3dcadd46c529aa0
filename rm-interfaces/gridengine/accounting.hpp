// Grid Engine's accounting file, which has a line for each job that has ended.
#pragma once

#include <vector>

#include "base/os/file.hpp"
#include "model/job.hpp"

namespace lanai::gridengine {

// It reads only as much of the file's end as it must. Garbled lines are passed over. Throws Error.
std::vector<Job> read_ended_jobs(const Path& file, Instant since);

}  // namespace lanai::gridengine

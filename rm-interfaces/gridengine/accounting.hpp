// Reads Grid Engine's accounting file, which has one line for each job that has ended. qstat does not list such jobs,
// so the adapter gets their end times and exit statuses here.
#pragma once

#include <vector>

#include "base/os/file.hpp"
#include "model/job.hpp"

namespace lanai::gridengine {

// The jobs that ended at or after `since`. Reads only as much of the end of the file as needed, and skips malformed
// lines, jobs that never started and runs that were rescheduled. Throws Error if the file cannot be read; a file that
// is missing from an existing folder counts as empty.
std::vector<Job> read_ended_jobs(const Path& file, Instant since);

}  // namespace lanai::gridengine

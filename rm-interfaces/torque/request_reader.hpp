// Reads what a TORQUE job requests, from its Resource_List (qsub -l), its -L task specification and its -W x=
// extensions.
#pragma once

#include "model/job.hpp"
#include "torque/record.hpp"

namespace lanai::torque {

// Fills in the job's request, walltime, QOS, GPU mode and Job::unapplied. Throws Error, quoting the unreadable text.
void read_request(const Record& record, Job& job);
// Nullopt if the job requests no walltime, or a walltime of 0. Throws Error if the value is not a duration.
std::optional<Seconds> read_walltime(const Record& record);

}  // namespace lanai::torque

// What a TORQUE job asks for: Resource_List, -L and -W x=.
#pragma once

#include "model/job.hpp"
#include "torque/record.hpp"

namespace lanai::torque {

// Fills in the job's request, walltime, QOS, GPU mode and unapplied parts. Throws Error, quoting what is unreadable.
void read_request(const Record& record, Job& job);
// None if it names none, or 0. Throws Error.
std::optional<Seconds> read_walltime(const Record& record);

}  // namespace lanai::torque

// From TORQUE's record of a job to the model's.
#pragma once

#include <vector>

#include "model/job.hpp"
#include "torque/record.hpp"

namespace lanai::torque {

// Never fails: what cannot be understood is put in Job::unreadable.
Job read_job(const Record& record);

// All the attributes that read_job looks at.
const std::vector<Attribute>& job_attributes();

// From afterok:2.head:3.head@head,beforeany:9.head.
std::vector<Dependency> read_dependencies(std::string_view text);

// From resources_used.
Consumption read_consumption(const Record& record);
std::optional<Seconds> read_walltime_used(const Record& record);

}  // namespace lanai::torque

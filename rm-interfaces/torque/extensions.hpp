// What a job asks of the scheduler rather than of PBS: -W x=KEY:value, and the same words with -l.
#pragma once

#include <string_view>

#include "model/job.hpp"

namespace lanai::torque {

// For a job whose tasks have been read. `key` is in upper case. Returns whether all of it is understood and applied.
bool apply_extension(std::string_view key, std::string_view value, Job& job);

}  // namespace lanai::torque

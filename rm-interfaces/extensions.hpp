// What a job asks of the scheduler rather than of its resource manager: TORQUE's -W x=KEY:value.
#pragma once

#include <string_view>

#include "model/job.hpp"

namespace lanai {

// For a job whose tasks have been read. `key` is in upper case. Returns whether all of it is understood and applied.
bool apply_extension(std::string_view key, std::string_view value, Job& job);
// KEY:value;KEY:value. What is not applied is noted in the job.
void apply_extensions(std::string_view all, Job& job);

}  // namespace lanai

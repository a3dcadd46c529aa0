// What a job asks of the scheduler rather than of its resource manager: TORQUE's -W x=KEY:value.
#pragma once

#include <string_view>

#include "model/job.hpp"

namespace lanai {

// For a job whose tasks have been read. `key` is in upper case. Returns whether all of it is understood and applied.
bool apply_extension(std::string_view key, std::string_view value, Job& job);
// Notes in the job that an extension is not applied, with `text` for checkjob. One that limits where or when the job
// may run then blocks it.
void note_unapplied_extension(std::string_view key, std::string text, Job& job);

// KEY:value;KEY:value. What is not applied is noted in the job. All of these throw Error for a list that is too long.
void apply_extensions(std::string_view all, Job& job);

}  // namespace lanai

// Reads Maui's resource manager extensions: KEY:value requests that a job addresses to the scheduler, as in TORQUE's
// `qsub -W x=QOS:high`. Every adapter uses these functions, which throw Error if a list in the request is too long.
#pragma once

#include <string_view>

#include "model/job.hpp"

namespace lanai {

// Applies one extension to a job whose task groups have already been read. `key` is in upper case. Returns false if the
// key is unknown or any part of the value is not understood; other parts may then have been applied.
bool apply_extension(std::string_view key, std::string_view value, Job& job);
// Records in the job that the extension `key` is not applied; checkjob shows `text`. If the extension limits where or
// when the job may run, the job is also blocked, until ACCEPTUNAPPLIED lists "job.<key>", in lower case.
void note_unapplied_extension(std::string_view key, std::string text, Job& job);

// Applies a list of the form KEY:value;KEY:value, and records in the job each extension that is not applied.
void apply_extensions(std::string_view all, Job& job);

}  // namespace lanai

// Reads the requirements expression of a LoadLeveler step, such as
// (Arch == "R6000") && (Feature == "fast") && (Memory >= 512).
#pragma once

#include <string_view>

#include "model/job.hpp"

namespace lanai::loadleveler {

// Applies the terms, joined by &&, that use == on Arch, OpSys, Feature or Machine, or set a minimum Memory, to a job
// whose task groups have already been read. Any other term is recorded as an unapplied restriction, which blocks the
// job unless ACCEPTUNAPPLIED names job.requirements; LoadLeveler itself checks the term when the step starts.
void apply_requirements(std::string_view expression, Job& job);

}  // namespace lanai::loadleveler

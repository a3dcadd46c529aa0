// A step's requirements: (Arch == "R6000") && (Feature == "fast") && (Memory >= 512).
#pragma once

#include <string_view>

#include "model/job.hpp"

namespace lanai::loadleveler {

// For a job whose tasks have been read. A term that is not understood is noted as unapplied, and is left to
// LoadLeveler, which checks it at the start.
void apply_requirements(std::string_view expression, Job& job);

}  // namespace lanai::loadleveler

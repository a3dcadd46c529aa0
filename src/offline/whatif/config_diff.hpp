// A change of parameters as a patch to the files that set them.
#pragma once

#include "base/os/file.hpp"
#include "config/config.hpp"
#include "protocol/fields.hpp"

namespace lanai::advise {

// In the unified format. A parameter's line is replaced where it has one, and else added to `main_file`. Throws Error.
std::string diff_for(const Named<std::string>& changes, const Config& config, const Path& main_file);

}  // namespace lanai::advise

// Turns the parameter changes that `lanai tune` recommends into a patch for the site's configuration files.
#pragma once

#include "base/os/file.hpp"
#include "base/record.hpp"

namespace lanai {
struct Config;
}

namespace lanai::advise {

// Returns a unified diff. `changes` are (parameter, value) pairs. A parameter that is already set has its line
// replaced, in whichever file sets it; any other is appended to `main_file`. Throws Error if a file cannot be read.
std::string diff_for(const Named<std::string>& changes, const Config& config, const Path& main_file);

}  // namespace lanai::advise

// From maui.cfg to a Config, with a diagnostic for every line that does not do what it seems to.
#pragma once

#include <string_view>

#include "base/os/file.hpp"
#include "config/config.hpp"
#include "config/diagnostic.hpp"

namespace lanai {

struct LoadedConfig {
  Config config;
  Diagnostics diagnostics;  // by file and line
};

// Reads the file, what it includes, and the private file beside it. Faults become diagnostics, never exceptions.
LoadedConfig load_config(const Path& file);
// The same for text that is at hand. `file` names it in diagnostics, and locates what it includes.
LoadedConfig parse_config(std::string_view text, const Path& file);
// The same for settings that have been read.
LoadedConfig config_from(std::vector<Setting> settings);
// The same, with one more line, which replaces what set the same thing. The diagnostics are that line's alone.
// Throws Error if it would not be applied whole.
LoadedConfig change_config(const Config& config, std::string_view line);

}  // namespace lanai

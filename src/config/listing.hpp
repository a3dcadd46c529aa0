// Turns a Config back into lines of maui.cfg, for `showconfig`.
#pragma once

#include <string>
#include <vector>

#include "model/config_location.hpp"

namespace lanai {

struct Config;

struct ListedSetting {
  std::string name;       // such as DEFERTIME, BACKFILLPOLICY[0] or USERCFG[alice]
  std::string value;      // for a family such as USERCFG, one ATTRIBUTE=value
  ConfigLocation origin;  // empty if the value is the default
};

// First each parameter that has a Parameter::show (config/parameters/parameters.hpp), with its current value, even if
// that is the default. Then every other applied setting, as it was written.
std::vector<ListedSetting> list_settings(const Config& config);

}  // namespace lanai

// A Config as lines of maui.cfg, for showconfig.
#pragma once

#include <string>
#include <vector>

#include "config/config.hpp"

namespace lanai {

struct ListedSetting {
  std::string name;       // DEFERTIME, BACKFILLPOLICY[0], USERCFG[alice]
  std::string value;      // for a family, one ATTRIBUTE=value
  ConfigLocation origin;  // empty for a default
};

// Each plain parameter that has a default, with the value in force; and then the rest that is applied, as written.
std::vector<ListedSetting> list_settings(const Config& config);

}  // namespace lanai

// Translates the parameter names of Maui 3.0, such as RMTYPE[0], into modern ones, such as RMCFG[0] TYPE. The loader
// does this before it applies any setting.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "config/setting.hpp"

namespace lanai {

struct ModernName {
  std::string key;  // such as ADMIN1 or RMCFG.TYPE
  Setting::Part part = Setting::Part::whole;
};

// By the old name.
const std::map<std::string, ModernName, std::less<>>& old_names();

// Rewrites old names as modern ones, and sorts the settings into the order of applying: plain parameters and
// old names, then the on/off switches of old limits, then attributes, and last whatever `changeparam` has set.
void modernise(std::vector<Setting>& settings);

}  // namespace lanai

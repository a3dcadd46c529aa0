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

// Rewrites old names as modern ones, and puts the settings in the order in which Maui applies them.
void modernise(std::vector<Setting>& settings);

}  // namespace lanai

// The parameter names of Maui 3.0, and what they are called now.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "config/setting.hpp"

namespace lanai {

struct ModernName {
  std::string key;  // ADMIN1, RMCFG.TYPE
  Setting::Part part = Setting::Part::whole;
};

const std::map<std::string, ModernName, std::less<>>& old_names();

// Rewrites old names as modern ones, and puts the settings in the order in which Maui applies them.
void modernise(std::vector<Setting>& settings);

}  // namespace lanai

// OpenPBS's own settings for this host.
#pragma once

#include <string>

#include "base/os/file.hpp"
#include "model/manager_config.hpp"

namespace lanai::openpbs {

// It need not exist.
Path conf_file(const ManagerConfig& config);
// As OpenPBS finds it: in the environment, or else in that file. Empty if it is in neither. Throws Error.
std::string conf_value(const ManagerConfig& config, const std::string& name);

}  // namespace lanai::openpbs

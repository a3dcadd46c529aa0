// What a configuration asks of a resource manager that it cannot do.
#pragma once

#include "config/config.hpp"
#include "config/diagnostic.hpp"
#include "model/manager_info.hpp"

namespace lanai {

Diagnostics unmet_needs(const Config& config, const ManagerConfig& manager, Capabilities capabilities);

}  // namespace lanai

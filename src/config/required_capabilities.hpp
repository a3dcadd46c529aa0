// Finds the policies in maui.cfg that a resource manager cannot carry out, such as preemption by suspending where it
// cannot suspend a job.
#pragma once

#include "config/diagnostic.hpp"
#include "model/manager_config.hpp"
#include "model/manager_info.hpp"

namespace lanai {

struct Config;

// A diagnostic for each line of `config` that needs something beyond the `capabilities` of this resource manager.
Diagnostics check_capabilities(const Config& config, const ManagerConfig& manager, Capabilities capabilities);

}  // namespace lanai

// Finds the policies in maui.cfg that a resource manager cannot carry out, such as preemption by suspending where it
// cannot suspend a job.
#pragma once

#include "config/diagnostic.hpp"
#include "model/manager_config.hpp"
#include "model/manager_info.hpp"

namespace lanai {

struct Config;

// A warning for each line of `config` that needs more than this resource manager's `capabilities`, and so does nothing
// to its jobs. Also a note if it cannot announce new jobs and the poll interval is over 10 s.
Diagnostics check_capabilities(const Config& config, const ManagerConfig& manager, Capabilities capabilities);

}  // namespace lanai

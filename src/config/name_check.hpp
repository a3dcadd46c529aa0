// Finds the lines of a configuration that name a class, a QOS, a user or a group which does not exist.
#pragma once

#include <span>

#include "config/config.hpp"
#include "config/diagnostic.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// A QOS that QLIST or QDEF names, and that no QOSCFG defines.
Diagnostics check_qos_names(const Config& config);
// Nothing if there are no queues, as a dump may lack them.
Diagnostics check_class_names(const Config& config, std::span<const Queue> queues);
// By this host's databases, for which it may wait some seconds.
Diagnostics check_user_and_group_names(const Config& config);

}  // namespace lanai

// Checks that the classes, QOS, users and groups named in maui.cfg exist. Each check returns a warning for every name
// that does not, since a misspelt name would silently leave its policy without effect.
#pragma once

#include <span>

#include "config/diagnostic.hpp"
#include "model/snapshot.hpp"

namespace lanai {

struct Config;

// Warns of each QOS that QLIST or QDEF names and that no QOSCFG defines.
Diagnostics check_qos_names(const Config& config);
// Warns of each CLASSCFG name that is not one of the resource manager's queues. Checks nothing if `queues` is empty, as
// it may be when the cluster is read from saved files.
Diagnostics check_class_names(const Config& config, std::span<const Queue> queues);
// Warns of each USERCFG or GROUPCFG name that this host does not know. The look-ups may block for some seconds.
Diagnostics check_user_and_group_names(const Config& config);

}  // namespace lanai

// The table of every attribute that OpenPBS defines and every key of its sched_config file, and whether Lanai applies
// each. The adapter uses it to report settings that Lanai does not apply.
#pragma once

#include "common/attribute_table.hpp"

namespace lanai::openpbs {

// The table's kinds of object are "server", "scheduler", "sched_config", "queue", "vnode" and "job".
const AttributeTable& attribute_table();

}  // namespace lanai::openpbs

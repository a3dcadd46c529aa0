// The table of every attribute that Grid Engine's qconf shows, and whether Lanai applies each. The adapter uses it to
// report settings that Lanai does not apply.
#pragma once

#include "common/attribute_table.hpp"

namespace lanai::gridengine {

// The table's kinds of object are "server", "scheduler", "queue", "host" and "pe" (parallel environment). No attribute
// blocks a job, because Grid Engine's own scheduler performs each start and refuses any that would break a rule.
const AttributeTable& attribute_table();

}  // namespace lanai::gridengine

// The table of every attribute and resource that TORQUE's pbs_server defines, and whether Lanai applies each. The
// adapter uses it to report settings that Lanai does not apply.
#pragma once

#include "common/attribute_table.hpp"

namespace lanai::torque {

// The table's kinds of object are "server", "queue", "node", "job" and "resource" (the entries of Resource_List).
const AttributeTable& attribute_table();

}  // namespace lanai::torque

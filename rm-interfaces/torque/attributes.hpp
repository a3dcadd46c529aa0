// Every attribute and resource that pbs_server defines, and what the adapter does with it.
#pragma once

#include "common/attribute_table.hpp"

namespace lanai::torque {

// Its objects are server, queue, node, job, and resource for what a job's Resource_List may have.
const AttributeTable& attribute_table();

}  // namespace lanai::torque

// Every attribute that OpenPBS defines, every key of sched_config, and what the adapter does with each.
#pragma once

#include "common/attribute_table.hpp"

namespace lanai::openpbs {

// Its objects are server, scheduler, sched_config, queue, vnode and job.
const AttributeTable& attribute_table();

}  // namespace lanai::openpbs

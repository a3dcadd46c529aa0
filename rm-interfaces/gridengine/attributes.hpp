// Every attribute that Grid Engine's qconf shows, and what the adapter does with it.
#pragma once

#include "common/attribute_table.hpp"

namespace lanai::gridengine {

// Its objects are server, scheduler, queue, host and pe. None of their attributes blocks a job: Grid Engine's own
// scheduler makes each start, and refuses one that would break a rule.
const AttributeTable& attribute_table();

}  // namespace lanai::gridengine

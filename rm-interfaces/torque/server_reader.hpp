// From TORQUE's records of the server and its queues to the rules that the scheduler must keep.
#pragma once

#include <span>

#include "attribute_table.hpp"
#include "model/management.hpp"
#include "torque/record.hpp"

namespace lanai::torque {

// `review` has seen the nodes. For a dump that lacks the server's own attributes, `server` has none.
Management read_management(const Record& server, std::span<const Record> queues, RuleReview review);

}  // namespace lanai::torque

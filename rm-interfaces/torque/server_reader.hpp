// From TORQUE's records of the server and its queues to the rules that the scheduler must keep.
#pragma once

#include <span>

#include "common/attribute_table.hpp"
#include "model/manager_info.hpp"
#include "torque/record.hpp"

namespace lanai::torque {

// Puts the job under any resources_available that Lanai does not apply, for the resources that it asks for.
void note_unsummed_resources(const Record& record, Job& job);

// `review` has seen the nodes. For a dump that lacks the server's own attributes, `server` has none.
ManagerInfo read_management(const Record& server, std::span<const Record> queues, RuleReview review);

}  // namespace lanai::torque

// TORQUE's ways of writing which processors a job has.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/job.hpp"
#include "model/snapshot.hpp"

namespace lanai::torque {

// From exec_host and exec_gpus: node03/0-1+node01/0,4 or node01/0+node01/1. Other resources follow the processors.
// Throws Error if a list is malformed.
Allocation read_allocation(std::string_view exec_host, std::string_view exec_gpus, const Request& request);

struct SlotUse {
  std::string_view job;
  Amount slots = 0;
};

// From a node's `jobs`: 0-3,6/2.head,4/4.head or 0/2.head, 1/2.head. Throws Error if it is malformed.
std::vector<SlotUse> read_slot_uses(std::string_view jobs);

// For a run request. Each host is named once, with explicit counts: the server checks nothing.
std::string host_list(const Job& job, const Allocation& allocation, const NodeList& nodes);

}  // namespace lanai::torque

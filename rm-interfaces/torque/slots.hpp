// Reads and writes TORQUE's lists of slots. A slot is one processor of a node, numbered from 0.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/job.hpp"
#include "model/snapshot.hpp"

namespace lanai::torque {

// Converts a job's exec_host (node03/0-1+node01/0,4 or node01/0+node01/1) and exec_gpus (node01-gpu/0) to an
// Allocation. The request's other resources are divided among the nodes in proportion to their processors. Throws Error
// if a list is malformed.
Allocation read_allocation(std::string_view exec_host, std::string_view exec_gpus, const Request& request);

// A job's id, and a number of slots that the job holds on a node.
struct SlotUse {
  std::string_view job;
  Amount slots = 0;
};

// Parses a node's `jobs` attribute: "0-3,6/2.head,4/4.head" or "0/2.head, 1/2.head". A job may appear more than once.
// Throws Error if the list is malformed.
std::vector<SlotUse> read_slot_uses(std::string_view jobs);

// The host list of a run request: node03:ppn=2+node01:ppn=4:gpus=1. Names each host once, with explicit counts, because
// the server does not check the list against the job's request.
std::string host_list(const Job& job, const Allocation& allocation, const NodeList& nodes);

}  // namespace lanai::torque

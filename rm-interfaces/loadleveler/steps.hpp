// Converts LoadLeveler's job steps to Jobs. A LoadLeveler job consists of steps, and each step is scheduled separately.
#pragma once

#include "loadleveler/data_access.hpp"
#include "model/job.hpp"
#include "model/manager_info.hpp"

namespace lanai::loadleveler {

// A step's request for network adapters (the `network` keyword), which is passed back to LoadLeveler at the start.
struct AdapterRequest {
  std::string network;
  std::string protocol;
  std::string mode;            // "IP", or "US" for user space
  std::int64_t instances = 1;  // per task
  bool exclusive = false;
};

struct Step {
  Job job;              // its id uses the short host name, as llq shows it: head.12.0
  std::string full_id;  // as the API needs it: head.example.org.12.0
  std::vector<AdapterRequest> adapters;
};

// Converts one `step` of `job`. `floating` holds the cluster-wide resources, such as licences. Never throws: if the
// step cannot be understood, Job::unreadable says why.
Step read_step(const Element& job, const Element& step, const Pool& floating);

}  // namespace lanai::loadleveler

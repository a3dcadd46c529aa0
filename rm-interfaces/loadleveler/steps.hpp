// LoadLeveler's steps, which are what is scheduled, as jobs.
#pragma once

#include "loadleveler/data_access.hpp"
#include "model/job.hpp"
#include "model/manager_info.hpp"

namespace lanai::loadleveler {

struct AdapterRequest {
  std::string network;
  std::string protocol;
  std::string mode;  // IP or US
  std::int64_t instances = 1;
  bool exclusive = false;
};

struct Step {
  Job job;  // its id has the short name of its host, as llq shows it
  std::string full_id;
  std::vector<AdapterRequest> adapters;
};

// Never fails: what cannot be understood makes the job unreadable.
Step read_step(const Element& job, const Element& step, const Pool& floating);

}  // namespace lanai::loadleveler

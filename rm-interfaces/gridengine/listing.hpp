// Parses the job listing that Grid Engine's `qstat -xml` prints.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "model/resources.hpp"

namespace lanai::gridengine {

// A job, or one task of an array job.
struct Task {
  std::string id;      // Lanai's id: 12, or 12[3] for an array task
  std::string number;  // the job number alone: 12
  std::string state;   // qstat's state letters, e.g. hqw
  bool is_pending = false;
  std::string instance;  // the queue@host of the job's master task; but see list_tasks()
  Amount slots = 0;      // the job's slots; but see list_tasks()
  std::optional<Instant> started;
};

// Returns one Task per job or array task. In the output of `qstat -f`, a parallel job has one Task for each queue@host
// that it uses, with its slots there. Throws Error if the document is not a job listing.
std::vector<Task> list_tasks(const pugi::xml_document& listing);

}  // namespace lanai::gridengine

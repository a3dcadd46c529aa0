// What qstat -xml lists: jobs, and the tasks of arrays.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "model/resources.hpp"

namespace lanai::gridengine {

struct Task {
  std::string id;      // 12, or 12[3]
  std::string number;  // 12
  std::string state;   // hqw
  bool is_pending = false;
  std::string instance;  // queue@host; with -f, each that it has slots in, and otherwise its master's
  Amount slots = 0;      // with -f, in that instance
  std::optional<Instant> started;
};

// Throws Error.
std::vector<Task> list_tasks(const pugi::xml_document& listing);

}  // namespace lanai::gridengine

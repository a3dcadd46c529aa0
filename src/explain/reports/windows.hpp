// The answer to "what could I have now?".
#pragma once

#include "explain/view.hpp"
#include "protocol/node_report.hpp"

namespace lanai {

struct WindowQuery {
  Credentials credentials;
  std::vector<Name> features;
  Name partition;           // empty for all that are open to it
  Amount least_memory = 0;  // of a node
  Amount most_memory = unlimited;
  Amount memory_per_proc = 0;
  // Smaller windows are left out.
  Amount procs = 0;
  Amount nodes = 0;
  Seconds duration{};
  bool node_by_node = false;
};

BackfillReport find_windows(const View& view, const WindowQuery& query);

}  // namespace lanai

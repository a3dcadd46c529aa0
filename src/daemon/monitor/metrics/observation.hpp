// All that the metrics, the samples and the alerts are made from, at one moment.
#pragma once

#include "daemon/loop/status_publisher.hpp"
#include "daemon/monitor/metrics/load.hpp"

namespace lanai {

// How the work beside the loop goes. A fault is empty while there is none.
struct MonitorHealth {
  [[nodiscard]] std::vector<std::string> notices() const {
    std::vector<std::string> said;
    if (!history_fault.empty()) said.push_back("the history cannot be written:  " + history_fault);
    if (!archive_fault.empty()) said.push_back("the archive fails, and its runs are kept for it: " + archive_fault);
    if (!letter_fault.empty()) said.push_back("an alert's mail or webhook fails, and is tried again: " + letter_fault);
    if (!web_fault.empty()) said.push_back(web_fault);
    return said;
  }

  std::string history_fault;
  std::string archive_fault;
  std::string letter_fault;
  std::string web_fault;
  std::int64_t unarchived = 0;
  Named<std::int64_t> episodes;  // that have not cleared, by alert
};

struct Observation {
  Status status;
  LoadTotals load;
  MonitorHealth health;
  Instant started;
  Instant now;
  SteadyTime steady_now;
};

}  // namespace lanai

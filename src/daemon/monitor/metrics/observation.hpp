// An Observation is a copy of the daemon's status, load and health at one moment. Metrics, the samples for graphs,
// alerts and dashboard pages are all computed from one, so they need no lock. Monitor::observe() makes it.
#pragma once

#include "daemon/loop/status_publisher.hpp"
#include "daemon/monitor/metrics/load.hpp"

namespace lanai {

// How the Monitor's own work is going. Each fault is a message, or empty while that part works.
struct MonitorHealth {
  // One sentence for each fault, for `lanai status` and the dashboard.
  [[nodiscard]] std::vector<std::string> notices() const {
    std::vector<std::string> sentences;
    if (!history_fault.empty()) sentences.push_back("the history cannot be written:  " + history_fault);
    if (!archive_fault.empty())
      sentences.push_back("the archive fails, and its runs are kept for it: " + archive_fault);
    if (!notification_fault.empty())
      sentences.push_back("an alert's mail or webhook fails, and is tried again: " + notification_fault);
    if (!web_fault.empty()) sentences.push_back(web_fault);
    return sentences;
  }

  std::string history_fault;
  std::string archive_fault;  // the archive is the site's MySQL database of finished runs
  std::string notification_fault;
  std::string web_fault;              // of the port that serves the dashboard and the metrics
  std::int64_t unarchived = 0;        // finished runs that wait for the archive
  Named<std::int64_t> raised_alerts;  // for each configured alert, how many of its instances are raised
};

struct Observation {
  Status status;
  LoadTotals load;
  MonitorHealth health;
  Instant started;  // when the daemon started
  Instant now;
  SteadyTime steady_now;
};

}  // namespace lanai

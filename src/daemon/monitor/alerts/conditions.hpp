// Measures what an alert watches, for each node, job or series that it is about.
#pragma once

#include <unordered_map>

#include "daemon/monitor/metrics/gauges.hpp"

namespace lanai::alerts {

struct Finding {
  std::string about;  // a node, a job, or a metric's labels
  std::string user;   // a job's
  double value = 0;
  std::string detail;  // with the numbers
};

// It remembers what rates are made from.
class Inspector {
 public:
  // Once before each round of find().
  void follow(const Observation& observation);
  // Those that are beyond the rule's bounds at present. Nothing if that cannot be told yet.
  std::optional<std::vector<Finding>> find(const AlertRule& rule, Gauges& gauges);

 private:
  struct Reading {
    Instant at;
    double value = 0;
  };
  // A rate is taken over at least the last period, and at most the last two.
  struct Trend {
    void add(Reading reading, Seconds period);
    // In a second. Nothing before a second reading.
    [[nodiscard]] std::optional<double> rate() const;

    Reading older;
    Reading newer;
    Reading latest;
  };

  std::optional<std::vector<Finding>> find_in_metric(const AlertRule& rule, Metric metric, Gauges& gauges);
  [[nodiscard]] std::vector<Finding> find_in_jobs(const AlertRule& rule, Condition condition, const View& view) const;

  std::unordered_map<std::string, Trend> cpu_times_;                                  // by job
  std::unordered_map<std::string, std::unordered_map<std::string, Trend>> counters_;  // by alert and series
  Instant first_followed_;
};

}  // namespace lanai::alerts

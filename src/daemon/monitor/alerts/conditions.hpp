// ConditionEvaluator finds the nodes, jobs or metric series for which an ALERTCFG rule's condition holds at present.
// The Alerter turns those findings into raised and cleared alerts.
#pragma once

#include <unordered_map>

#include "config/monitor_config.hpp"
#include "daemon/monitor/metrics/gauges.hpp"

namespace lanai::alerts {

// One subject for which a rule's condition holds.
struct Finding {
  std::string about;   // a node's name, a job's id, a metric series' label values, or "cluster"
  std::string user;    // the job's owner; empty for other subjects
  double value = 0;    // what ABOVE= and BELOW= are compared with; for a counter, its rise per minute
  std::string detail;  // the measurement in words

  LANAI_FIELDS(about, user, value, detail)
};

// Keeps earlier readings of counters and of jobs' CPU times, from which it computes their rates.
class ConditionEvaluator {
 public:
  // Reads the running jobs' CPU times, if a rule needs them. Call it once before each round of find().
  void update_cpu_rates(const Observation& observation);
  // The subjects that are beyond the rule's bounds. Returns nullopt if that cannot be told at present, in which case no
  // alert should be raised or cleared.
  std::optional<std::vector<Finding>> find(const AlertRule& rule, Gauges& gauges);

 private:
  struct Reading {
    Instant at;
    double value = 0;
  };
  // Computes the rate of a rising value over a sliding window of between one and two periods.
  struct RateWindow {
    void add(Reading reading, Seconds period);
    // The rise per second, or nullopt until there are two readings.
    [[nodiscard]] std::optional<double> rate() const;

    Reading older;  // the start of the window
    Reading newer;  // becomes the start once it is a period old
    Reading latest;
  };

  std::optional<std::vector<Finding>> find_in_metric(const AlertRule& rule, Metric metric, Gauges& gauges);
  [[nodiscard]] std::vector<Finding> find_in_jobs(const AlertRule& rule, Condition condition, const View& view) const;

  std::unordered_map<std::string, RateWindow> cpu_times_;                                  // by job
  std::unordered_map<std::string, std::unordered_map<std::string, RateWindow>> counters_;  // by alert and series
  Instant first_cpu_reading_;
};

}  // namespace lanai::alerts

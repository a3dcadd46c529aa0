// Alerter evaluates the ALERTCFG rules. It raises an alert once when its condition has held for long enough, and clears
// it when the condition ends. Evaluating touches no database: the changes collect in the AlertStore, which the
// Recorder saves afterwards.
#pragma once

#include <map>

#include "daemon/loop/programs.hpp"
#include "daemon/monitor/alerts/alert_store.hpp"

namespace lanai::alerts {

class Alerter {
 public:
  // Continues from the alerts that the history holds as raised, if the file can be read.
  explicit Alerter(const Path& history_file);

  // Evaluates every rule, unless the last evaluation is more recent than the configured interval. Returns the PROGRAM=
  // calls to run. Mail and webhook calls are left in the store. In TEST mode alerts are raised and cleared, but make no
  // call of any kind.
  std::vector<ProgramCall> evaluate(const Observation& observation);
  [[nodiscard]] SteadyTime next_due(const AlertConfig& config) const;
  // The number of raised instances, for each configured alert.
  [[nodiscard]] Named<std::int64_t> raised_counts(const AlertConfig& config) const;
  [[nodiscard]] AlertStore& store() { return store_; }

 private:
  using InstancesBySubject = std::map<std::string, AlertInstance>;

  void clear_removed_rules(const Observation& observation);
  void update_instances(const AlertRule& rule, std::vector<Finding> findings, const Observation& observation);
  void clear(const AlertRule& rule, const AlertInstance& instance, const Observation& observation);
  void announce(const AlertRule& rule, const AlertInstance& instance, std::string_view state,
                const Observation& observation);

  AlertStore store_;
  ConditionEvaluator conditions_;
  std::map<std::string, InstancesBySubject> instances_;  // by alert; includes those not yet raised
  std::map<std::string, AlertRule> rules_;               // as they were at the last evaluation
  std::optional<SteadyTime> evaluated_at_;
  std::vector<ProgramCall> calls_;
};

}  // namespace lanai::alerts

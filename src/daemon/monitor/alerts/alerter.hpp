// Raises each alert once for an episode, and says when it clears. AlertInstances are stored, so a restart repeats none.
#pragma once

#include <map>

#include "daemon/loop/programs.hpp"
#include "daemon/monitor/alerts/conditions.hpp"
#include "storage/history/events.hpp"

namespace lanai::alerts {

// Its calls belong in a transaction of the history. If that fails, it must be made anew.
class Alerter {
 public:
  explicit Alerter(const sqlite::Database& database);

  // Letters are left in the database. It returns the programs to run once that is committed.
  std::vector<ProgramCall> review(const Observation& observation);
  // How many have not cleared, for each alert.
  [[nodiscard]] Named<std::int64_t> episodes(const AlertConfig& config) const;

 private:
  struct AlertInstance {
    std::int64_t number = 0;  // 0 until it has lasted long enough
    Instant since;
    Finding finding;
  };
  using AlertInstances = std::map<std::string, AlertInstance>;  // by what they are about

  void review(const AlertRule& rule, std::vector<Finding> findings, const Observation& observation);
  void raise(const AlertRule& rule, AlertInstance& episode, const Observation& observation);
  void clear(const AlertRule& rule, const AlertInstance& episode, const Observation& observation);
  void announce(const AlertRule& rule, const AlertInstance& episode, std::string_view state,
                const Observation& observation);

  const sqlite::Database& database_;
  history::EventWriter events_;
  Inspector inspector_;
  std::map<std::string, AlertInstances> episodes_;  // by alert
  std::map<std::string, AlertRule> rules_;          // as they were at the last review
  std::vector<ProgramCall> calls_;
};

}  // namespace lanai::alerts

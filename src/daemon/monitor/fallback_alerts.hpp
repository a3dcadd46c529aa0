// Raises alerts and keeps their mail in memory while the history cannot be written, which is when they are most needed.
#pragma once

#include "daemon/monitor/alerts/alerter.hpp"
#include "storage/sqlite.hpp"

namespace lanai {

// Its calls throw Error.
class FallbackAlerts {
 public:
  // Goes on from the open episodes and the unsent mail in the history, if that can be read.
  explicit FallbackAlerts(Path history_file);

  // Returns the programs to run.
  std::vector<ProgramCall> review(const Observation& observation);
  // Writes its episodes, mail and events into the history, so that no alert is raised a second time.
  void hand_back() const;

  [[nodiscard]] const sqlite::Database& database() const { return database_; }
  [[nodiscard]] Named<std::int64_t> episodes(const AlertConfig& config) const { return alerter_.episodes(config); }

 private:
  bool take_over() const;
  void with_history(const std::string& statements) const;

  Path history_file_;
  sqlite::Database database_;
  bool has_taken_over_;
  alerts::Alerter alerter_;
  std::optional<SteadyTime> reviewed_;
};

}  // namespace lanai

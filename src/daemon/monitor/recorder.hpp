// The work on the history database: events, samples, alerts and pruning, each when it is due.
#pragma once

#include "daemon/monitor/alerts/alerter.hpp"
#include "daemon/monitor/sampler.hpp"
#include "storage/history/event_recorder.hpp"

namespace lanai {

// The numbers of the state database's last ended run and last deed.
struct StateMarks {
  std::int64_t run = 0;
  std::int64_t audit_record = 0;
};

// After a call has thrown Error, it must be made anew.
class Recorder {
 public:
  struct Result {
    std::int64_t submissions = 0;
    std::vector<ProgramCall> programs;
  };

  // `at_most` is for the first opening, as the state database may have been replaced by one that numbers anew.
  Recorder(const Path& state_folder, std::optional<StateMarks> at_most);

  // In one transaction.
  Result record(std::span<const history::Scene> scenes, const Observation& observation);
  void prune(const Observation& observation, std::int64_t last_archived);
  [[nodiscard]] SteadyTime next_due(const Status& status) const;

  [[nodiscard]] const sqlite::Database& database() const { return database_; }
  [[nodiscard]] std::int64_t last_run() const { return event_recorder_.last_run(); }
  // The number of the last deed that is older than the history keeps.
  [[nodiscard]] std::int64_t last_expired_audit_record() const { return last_expired_audit_record_; }
  [[nodiscard]] Named<std::int64_t> episodes(const AlertConfig& config) const { return alerter_.episodes(config); }

 private:
  sqlite::Database database_;
  sqlite::Database state_;
  history::EventRecorder event_recorder_;
  alerts::Alerter alerter_;
  Sampler sampler_;
  std::optional<SteadyTime> reviewed_;
  SteadyTime next_pruning_;
  std::pair<Instant, SteadyTime> opened_;  // by the history's own clock, and by the steady one
  std::int64_t last_expired_audit_record_ = 0;
};

}  // namespace lanai

// The scheduler's persistent state: what the resource manager does not know and a restart must not lose, such as holds,
// deferrals, eligible time, starts in flight, reservations and usage. A pass reads a SchedulerState and returns a
// StateUpdate, which the daemon commits and then applies.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/record.hpp"
#include "base/time.hpp"
#include "model/funds.hpp"
#include "model/job_records.hpp"
#include "model/power.hpp"
#include "model/reservation.hpp"
#include "model/run_record.hpp"
#include "model/runtime_history.hpp"
#include "model/statistics.hpp"
#include "model/usage_accounts.hpp"
#include "model/wait_model.hpp"

namespace lanai {

// A node on which starts have failed, or that is busy with no job on it.
struct NodeRecord {
  Name last_user;  // whose job failed to start last
  Instant last_failure;
  std::string message;
  std::int64_t rounds = 0;  // failures by a different user than `last_user`; each doubles the time of avoidance
  Instant avoided_until;    // the scheduler starts no job on the node before then
  // Since when the node has had no job, yet has been marked busy or had too high a load. After 10 minutes, no
  // reservation counts on it.
  std::optional<Instant> busy_since;

  LANAI_FIELDS(last_user, last_failure, message, rounds, avoided_until, busy_since)

  friend bool operator==(const NodeRecord&, const NodeRecord&) = default;
};

using NodeRecords = std::map<Name, NodeRecord>;

// State that concerns the scheduler as a whole.
struct SchedulerControls {
  Window stopped;  // the period in which the scheduler starts no job and enforces no limit
  Name stopped_by;
  Instant counted_since;  // when the job statistics were last reset
  Instant took_over;      // Maui's files up to this time have been imported
  // When a poll was last accounted for, by the clock as it is now set; while jobs run, it is right to a minute. The
  // next daemon measures its downtime from this. UsageAccounts::until will not do, as it stays ahead of a clock that is
  // set back.
  Instant last_poll;

  LANAI_FIELDS(stopped, stopped_by, counted_since, took_over, last_poll)

  [[nodiscard]] bool is_stopped(Instant now) const { return now < stopped.end; }
  friend bool operator==(const SchedulerControls&, const SchedulerControls&) = default;
};

// An entry of the audit log: a change that a user or the scheduler made.
struct AuditRecord {
  Instant at;
  std::string user;
  std::string host;  // where the request came from; empty if the scheduler made the change
  std::string what;  // a phrase to follow the user's name: "released reservation maint.0"
  // The event that the change adds to the history of each job that it has changed.
  std::string jobs;        // their full ids, one on each line
  std::string job_event;   // the event's kind: "held"
  std::string job_detail;  // a phrase to follow "held by alice": "(user hold)"

  LANAI_FIELDS(at, user, host, what, jobs, job_event, job_detail)

  friend bool operator==(const AuditRecord&, const AuditRecord&) = default;
};

// What a leader passes on to the standbys (STATECFG) of things that a daemon which runs alone keeps elsewhere.
struct LeaderNotes {
  std::string alerts;              // the raised alerts and their unsent notifications, in JSON
  std::string changed_parameters;  // the lines that changeparam has given since the last reload

  LANAI_FIELDS(alerts, changed_parameters)

  friend bool operator==(const LeaderNotes&, const LeaderNotes&) = default;
};

// One atomic step from a version of the SchedulerState to the next. What is empty or nullopt does not change.
struct StateUpdate {
  std::vector<std::pair<std::string, JobRecordPtr>> jobs;  // null removes the record
  std::optional<NodeRecords> nodes;                        // replaces all the records; there are few
  std::optional<ReservationRecords> reservation_records;   // replaces all the records
  std::optional<UsageChanges> accounts;
  std::optional<SchedulerControls> controls;
  FundChanges funds;
  RuntimeHistories runtime_histories;
  JobStatisticsByCredential job_statistics;  // each replaces its credential's totals; one with no jobs removes them
  bool lines_written = false;                // the statistics file has all the pending lines, so they are dropped
  std::vector<StatisticsLine> lines;         // appended to the pending lines of the statistics file
  std::vector<AuditRecord> audit_records;    // appended to the store; not kept in the SchedulerState
  std::vector<RunRecord> runs;               // kept in the store until the history has them; not in the SchedulerState

  std::optional<PowerRecords> power;  // replaces all the records
  std::optional<LeaderNotes> leader_notes;
  WaitModelPtr wait_model;

  void put(std::string id, JobRecord record);
  [[nodiscard]] bool empty() const {
    return jobs.empty() && !nodes && !reservation_records && !accounts && !controls && funds.empty() &&
           runtime_histories.empty() && job_statistics.empty() && !lines_written && lines.empty() &&
           audit_records.empty() && runs.empty() && !power && !leader_notes && !wait_model;
  }
};

struct SchedulerState {
  JobRecords jobs;
  NodeRecords nodes;
  ReservationRecords reservation_records;
  UsageAccounts accounts;
  SchedulerControls controls;
  Funds funds;
  RuntimeHistories runtime_histories;
  JobStatisticsByCredential job_statistics;
  std::vector<StatisticsLine> unwritten_lines;  // lines that the statistics file does not have yet
  PowerRecords power;
  LeaderNotes leader_notes;
  WaitModelPtr wait_model;  // null until something has been learned

  // The job's record. Null if there is none, or if it is about an older job that had this id.
  [[nodiscard]] const JobRecordPtr& find(const JobKey& key, const Instant& created) const {
    const auto entry = jobs.find(key);
    return entry != jobs.end() && entry->second->created == created ? entry->second : absent;
  }
  // A copy of the job's record to edit, or a blank record.
  [[nodiscard]] JobRecord draft(const std::string& id, Instant created) const;
  void apply(const StateUpdate& changes);

 private:
  static inline const JobRecordPtr absent;
};

}  // namespace lanai

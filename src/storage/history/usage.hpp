// Stores finished runs in history.db together with their sums for each day, and makes the usage reports of `lanai
// report` and the dashboard from those sums. The sums are kept for longer than the runs.
#pragma once

#include "base/local_time.hpp"
#include "protocol/history_report.hpp"
#include "storage/run_table.hpp"

namespace lanai::history {

// The usage of one day that is due to one combination of credentials. Usage is in processor-seconds.
struct DailyUsage {
  std::int64_t day = 0;  // local, counted from 1970
  std::string_view user;
  std::string_view group;
  std::string_view account;
  std::string_view queue;
  std::string_view qos;
  std::string_view project;  // the account, for a job that has no project
  std::int64_t jobs = 0;     // that ended on this day; a requeue is not an end
  std::int64_t failed = 0;   // of those, the ones whose exit status was not 0
  double waited = 0;         // those jobs' seconds from submission to start
  double running = 0;        // processors x seconds on this day, while not suspended
  double suspended = 0;      // the same, while suspended
  double cpu = 0;            // CPU seconds
  // The three figures above, multiplied by the mean speed of each run's nodes.
  double running_levelled = 0;
  double suspended_levelled = 0;
  double cpu_levelled = 0;

  LANAI_FIELDS(day, user, group, account, queue, qos, project, jobs, failed, waited, running, suspended, cpu,
               running_levelled, suspended_levelled, cpu_levelled)
};

class UsageWriter {
 public:
  explicit UsageWriter(const sqlite::Database& database);

  // Stores the run and adds it to the daily sums. If a run with the same job and start is stored already, the one that
  // ends later is kept. Returns false if nothing changed.
  bool add(const RunRecord& run);

 private:
  void add_to_days(const RunRecord& run, std::int64_t sign);

  sqlite::RecordWriter<RunRecord> runs_;
  sqlite::RecordReader<RunRecord> find_;
  sqlite::Statement remove_;
  sqlite::RecordWriter<DailyUsage> days_;
};

struct UsageQuery {
  std::vector<std::string> by{"user"};  // the keys to group by: user, group, account, class, qos, project, day, month
  Day first;
  Day last;                        // inclusive
  std::string user;                // empty for all users
  std::int64_t project_level = 0;  // cuts project names to this many parts, so that a.b.c is a.b at 2; 0 cuts none
  bool charges_suspended = false;  // whether time spent suspended counts as usage
  bool levelled = false;           // whether usage is multiplied by the nodes' speed
};

// Throws Error if `query.by` has an unknown key.
UsageReport sum_usage(const sqlite::Database& database, const UsageQuery& query);

}  // namespace lanai::history

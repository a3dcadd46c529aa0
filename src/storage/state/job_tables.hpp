// Loads and writes the JobRecords in lanai.db, for SqliteStateStore. A record is a row of the table "jobs", with rows
// in other tables for its holds, start, allocations, last intervention and funding.
#pragma once

#include "model/scheduler_state.hpp"
#include "storage/record_table.hpp"

namespace lanai {

// A row of the table "shares": one resource on one node of a job's start or reservation, or one node on which the job
// failed to start.
struct ShareRow {
  std::string job;
  std::string role;           // "start", "reservation" or "failure"
  std::int64_t position = 0;  // orders the rows of one job and role
  Name node;
  Name resource;  // empty for a failure
  Amount amount = 0;

  LANAI_FIELDS(job, role, position, node, resource, amount)
};

// Keeps its statements prepared. All methods throw Error.
class JobTables {
 public:
  explicit JobTables(const sqlite::Database& database);

  // By the job's full id.
  [[nodiscard]] std::unordered_map<std::string, JobRecord> load() const;
  // Replaces the job's record with all of its parts. A null `record` removes it.
  void write(const std::string& id, const JobRecord* record);

 private:
  void write_hold(const std::string& id, std::string_view kind, const std::optional<Hold>& hold);
  void write_allocation(const std::string& id, const std::string& role, const Allocation& allocation);

  const sqlite::Database& database_;
  sqlite::Statement delete_job_;
  sqlite::RecordWriter<JobRecord> jobs_;
  sqlite::RecordWriter<Hold> holds_;
  sqlite::RecordWriter<Deferral> deferrals_;
  sqlite::RecordWriter<StartRecord> starts_;
  sqlite::RecordWriter<Intervention> interventions_;
  sqlite::RecordWriter<Funding> fundings_;
  sqlite::RecordWriter<ShareRow> shares_;
};

}  // namespace lanai

// The table "jobs" of history.db, which has a row for every job that the history has seen. JobEventRecorder writes it,
// and checkjob reads it for a job that is over.
#pragma once

#include "model/resources.hpp"
#include "storage/record_table.hpp"

namespace lanai::history {

// Where a job was in its life when the history last saw it. The numbers are stored, so they never change.
enum class JobPhase : std::uint8_t {
  waiting = 0,
  reserved = 1,
  deferred = 2,
  held = 3,
  running = 4,
  suspended = 5,
  over = 6,
};

struct JobRow {
  std::string short_id;  // without the server's name
  std::string id;
  Instant created;  // tells apart jobs that had the same id
  Instant submitted;
  std::string name;
  std::string user;
  std::string group;
  std::string account;
  std::string project;
  std::string queue;
  std::string qos;
  Amount procs = 0;
  Seconds walltime{};
  JobPhase phase = JobPhase::waiting;
  Instant started;                // of the latest run; 0 if the job has not run
  std::optional<Instant> closed;  // when the job finished or was removed
  std::string remark;             // how it ended: "removed from the queue"

  LANAI_FIELDS(short_id, id, created, submitted, name, user, group, account, project, queue, qos, procs, walltime,
               phase, started, closed, remark)
};

// The one extra column is the row's number.
inline sqlite::Table<JobRow> job_table() {
  return {{.name = "jobs", .extra_columns = {"number"}, .columns = {{"group", "group_name"}, {"queue", "class"}}}};
}

}  // namespace lanai::history

// Loads and writes the RuntimeHistories in lanai.db, for SqliteStateStore: each user's recent runs and the site's mean
// run time, from which the scheduler predicts how long jobs will run.
#pragma once

#include "model/runtime_history.hpp"
#include "storage/record_table.hpp"

namespace lanai {

// Keeps its statements prepared. All methods throw Error.
class RuntimeTables {
 public:
  explicit RuntimeTables(const sqlite::Database& database);

  [[nodiscard]] RuntimeHistories load() const;
  // Replaces the histories of the users in `changes`, and the site's if `changes` has one. The others stay.
  void write(const RuntimeHistories& changes);

 private:
  const sqlite::Database& database_;
  sqlite::RecordWriter<SiteRuntimeHistory> site_;
  sqlite::RecordWriter<RuntimeHistory> users_;
  sqlite::RecordWriter<PastRun> past_runs_;
  sqlite::Statement delete_site_;
  sqlite::Statement delete_user_;
};

}  // namespace lanai

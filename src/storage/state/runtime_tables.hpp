// Loads and writes what the scheduler has learned in lanai.db, for SqliteStateStore: the RuntimeHistories, from which
// it predicts how long jobs will run, and the WaitModel, from which it predicts how long they will wait.
#pragma once

#include "model/runtime_history.hpp"
#include "model/wait_model.hpp"
#include "storage/record_table.hpp"

namespace lanai {

// Keeps its statements prepared. All methods throw Error.
class RuntimeTables {
 public:
  explicit RuntimeTables(const sqlite::Database& database);

  [[nodiscard]] RuntimeHistories load() const;
  // Replaces the histories of the users in `changes`, and the site's if `changes` has one. The others stay.
  void write(const RuntimeHistories& changes);
  // Null if none is stored.
  [[nodiscard]] WaitModelPtr load_wait_model() const;
  void write(const WaitModel& model);

 private:
  const sqlite::Database& database_;
  sqlite::RecordWriter<SiteRuntimeHistory> site_;
  sqlite::RecordWriter<RuntimeHistory> users_;
  sqlite::RecordWriter<PastRun> past_runs_;
  sqlite::RecordWriter<WalltimeBin> bins_;
  sqlite::RecordWriter<WaitModel> wait_model_;
  sqlite::RecordWriter<ForEachBound> wait_weights_;
  sqlite::Statement delete_wait_model_;
  sqlite::Statement delete_site_;
  sqlite::Statement delete_user_;
};

}  // namespace lanai

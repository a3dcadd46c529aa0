// SqliteStateStore keeps the SchedulerState in the SQLite file lanai.db. The file also holds the audit log, and each
// finished run until the history has copied it.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>

#include "model/scheduler_state.hpp"
#include "storage/sqlite.hpp"
#include "storage/state/state_store.hpp"

namespace lanai {

// Where the store saves its contents if the state file is deleted or replaced while it is open.
inline Path rescue_file_of(const Path& state_file) { return state_file.string() + ".rescued"; }
// If the state file is missing and its rescue file exists, renames the rescue file to it. Returns whether it did.
bool recover_rescued_state(const Path& state_file);

// All methods throw Error. Only the two release methods are thread-safe.
class SqliteStateStore final : public StateStore {
 public:
  // Creates or upgrades the file as needed.
  explicit SqliteStateStore(const Path& file);
  SqliteStateStore(const SqliteStateStore&) = delete;
  SqliteStateStore& operator=(const SqliteStateStore&) = delete;
  ~SqliteStateStore() override;

  [[nodiscard]] SchedulerState load() const override;
  CommitSequence commit(const StateUpdate& update) override;
  [[nodiscard]] CommitSequence last_sequence() const override { return last_sequence_; }
  // Makes the next commit's number higher than `sequence`, so that a restored store never repeats its backup's numbers.
  void continue_after(CommitSequence sequence) { last_sequence_ = std::max(last_sequence_, sequence); }

  // Finished runs and audit records are numbered in the order of their commits. These are 0 if there has been none.
  [[nodiscard]] std::int64_t last_run() const { return last_run_; }
  [[nodiscard]] std::int64_t last_audit_record() const {
    return database_.query_integer("SELECT max(number) FROM deeds");
  }
  // Allows the runs up to `number` to be deleted, which the next commits that add a run then do.
  void release_runs(std::int64_t number) { released_run_ = number; }
  // Allows the audit records up to `number` to be deleted, which the next commits that add such a record then do.
  void release_audit_records(std::int64_t number) { released_audit_record_ = number; }
  // Throws Error if the file has been deleted or replaced. The first time, it copies the state to the rescue file.
  void require_in_place();

 private:
  struct Tables;

  Path file_;
  bool is_rescued_ = false;
  sqlite::Database database_;
  std::unique_ptr<Tables> tables_;
  CommitSequence last_sequence_;
  std::int64_t last_run_;
  std::atomic<std::int64_t> released_run_ = 0;
  std::atomic<std::int64_t> released_audit_record_ = 0;
};

}  // namespace lanai

// The SchedulerState on disk.
#pragma once

#include <atomic>

#include "model/scheduler_state.hpp"
#include "storage/run_table.hpp"
#include "storage/state/state_store.hpp"

namespace lanai {

inline Path rescue_file_of(const Path& state_file) { return state_file.string() + ".rescued"; }
// If the state's file is missing and a rescued copy is there, puts that in its place. Returns whether it has.
bool take_back_rescued_state(const Path& state_file);

// All of these throw Error.
class SqliteStateStore final : public StateStore {
 public:
  explicit SqliteStateStore(const Path& file);

  [[nodiscard]] SchedulerState load() const override;
  CommitSequence commit(const StateUpdate& changes) override;
  [[nodiscard]] CommitSequence last_sequence() const override { return last_sequence_; }
  // Makes the next commit's number higher than `sequence`, so that a restored store never repeats its backup's numbers.
  void continue_after(CommitSequence sequence) { last_sequence_ = std::max(last_sequence_, sequence); }

  // The numbers of the last ended run and the last deed.
  [[nodiscard]] std::int64_t last_run() const { return last_run_; }
  [[nodiscard]] std::int64_t last_audit_record() const {
    return database_.query_integer("SELECT max(number) FROM deeds");
  }
  // From any thread. The runs up to that number go with the next commit that adds one.
  void release_runs(std::int64_t number) { released_run_ = number; }
  // The same for deeds.
  void release_audit_records(std::int64_t number) { released_audit_record_ = number; }
  // Throws Error if the file has been deleted or replaced. The first time, it saves the state in rescue_file_of() it.
  void require_in_place();

 private:
  [[nodiscard]] std::int64_t read_last_run() const;
  void write(const std::string& id, const JobRecord& record);
  void write_hold(const std::string& id, std::string_view kind, const std::optional<Hold>& hold);
  void write_shares(const std::string& id, std::string_view role, const Allocation& allocation);

  Path file_;
  bool is_rescued_ = false;
  sqlite::Database database_;
  sqlite::Statement delete_job_;
  sqlite::Statement insert_job_;
  sqlite::Statement insert_hold_;
  sqlite::Statement insert_start_;
  sqlite::Statement insert_intervention_;
  sqlite::Statement insert_share_;
  sqlite::Statement insert_node_;
  sqlite::Statement update_sequence_;
  RunWriter ended_runs_;
  CommitSequence last_sequence_;
  std::int64_t last_run_;
  std::atomic<std::int64_t> released_run_ = 0;
  std::atomic<std::int64_t> released_audit_record_ = 0;
};

}  // namespace lanai

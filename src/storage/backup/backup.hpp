// Copies of the two databases, and going back to one. Both work beside a running daemon. All throw Error.
#pragma once

#include "model/scheduler_state.hpp"
#include "storage/sqlite.hpp"

namespace lanai::history {

// Into a folder that is new or empty. It is whole if it has lanai.db.
void back_up(const Path& state_folder, const Path& target);

// Where the daemon looks for the backup that it is to restore.
inline Path staged_in(const Path& state_folder) { return state_folder / "restoring"; }

// While it lives, a checked copy of the backup lies there, in today's formats. The backup stays as it is.
class StagedBackup {
 public:
  StagedBackup(const Path& backup, const Path& state_folder);
  StagedBackup(const StagedBackup&) = delete;
  StagedBackup& operator=(const StagedBackup&) = delete;
  ~StagedBackup();

 private:
  Descriptor lock_;  // one restoration at a time has the folder
  Path folder_;
};

// Backs up what a restoration will replace, or if it is damaged, copies its bytes. Nothing if there is nothing.
std::optional<Path> keep_present(const Path& state_folder, Instant now);

// What people and policies had decided is as in `saved`. What is under way with a peer stays as in `present`, so that
// nothing is started or charged twice.
StateUpdate restoration(const SchedulerState& present, const SchedulerState& saved);
// These take the staged backup, and replace a file that cannot be opened. The first is only for a home without a
// daemon, and the second does nothing if the backup has no history.
void restore_state(const Path& state_folder, AuditRecord audit_record);
void restore_history(const Path& state_folder);

}  // namespace lanai::history

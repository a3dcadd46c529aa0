// StateStore is the interface through which the daemon loads its SchedulerState and commits every change to it.
// SqliteStateStore implements it with the file lanai.db.
#pragma once

#include <cstdint>

namespace lanai {

struct SchedulerState;
struct StateUpdate;

// The number of a commit. The first commit is 1, and each later one has a higher number, across restarts too.
using CommitSequence = std::int64_t;

// load() and commit() throw Error when the storage fails.
class StateStore {
 public:
  StateStore() = default;
  StateStore(const StateStore&) = delete;
  StateStore& operator=(const StateStore&) = delete;
  virtual ~StateStore() = default;

  // The state as of the last commit.
  [[nodiscard]] virtual SchedulerState load() const = 0;
  // Stores the whole update durably and returns the commit's number. If it throws, nothing is stored and no number is
  // used up.
  virtual CommitSequence commit(const StateUpdate& update) = 0;
  // The number of the last commit, or 0 if there has been none.
  [[nodiscard]] virtual CommitSequence last_sequence() const = 0;
};

}  // namespace lanai

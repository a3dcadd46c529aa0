// A StateStore in memory, for tests of the loop. A test can read what has been committed, and make commits fail.
#pragma once

#include <functional>

#include "base/error.hpp"
#include "model/scheduler_state.hpp"
#include "storage/state/state_store.hpp"

namespace lanai::test {

class MemoryStateStore : public StateStore {
 public:
  [[nodiscard]] SchedulerState load() const override { return stored; }
  CommitSequence commit(const StateUpdate& update) override {
    if (disk_full) throw Error{"disk full"};
    stored.apply(update);
    on_commit(update);
    return ++sequence_;
  }
  [[nodiscard]] CommitSequence last_sequence() const override { return sequence_; }

  SchedulerState stored;
  bool disk_full = false;
  std::function<void(const StateUpdate&)> on_commit = [](const StateUpdate&) {};

 private:
  CommitSequence sequence_ = 0;
};

}  // namespace lanai::test

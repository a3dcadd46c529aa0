// Writes the history: from the Views, and from the runs and deeds in the state database.
#pragma once

#include "storage/history/cluster_event_recorder.hpp"
#include "storage/history/job_event_recorder.hpp"

namespace lanai::history {

// A View, and what was known when it was made.
struct Scene {
  std::shared_ptr<const View> view;
  std::vector<bool> is_read;  // by manager
  std::int64_t last_run = 0;  // the number of the last that had ended
};

// Its calls belong in a transaction. If that fails, it must be made anew.
class EventRecorder {
 public:
  EventRecorder(const sqlite::Database& history, const sqlite::Database& state);

  void record(const Scene& published);
  void copy_audit_records();
  // Up to that number.
  void copy_runs(std::int64_t last);

  [[nodiscard]] std::int64_t last_run() const { return last_run_; }
  std::int64_t take_submissions(Instant since) { return jobs_.take_submissions(since); }

 private:
  const sqlite::Database& history_;
  const sqlite::Database& state_;
  EventWriter events_;
  JobEventRecorder jobs_;
  ClusterEventRecorder site_;
  std::int64_t last_run_;
  std::int64_t last_audit_record_;
};

}  // namespace lanai::history

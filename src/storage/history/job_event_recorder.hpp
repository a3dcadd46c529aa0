// Turns the differences between one View's jobs and the next's into events. What it last saw of each job is stored, so
// it also finds what has happened while the daemon was down.
#pragma once

#include <functional>
#include <unordered_map>

#include "explain/view.hpp"
#include "storage/history/events.hpp"
#include "storage/history/usage.hpp"

namespace lanai::history {

// For each View: note_listed, then note_run for the runs that ended up to it, then note_gone. If their transaction
// fails, it must be made anew.
class JobEventRecorder {
 public:
  explicit JobEventRecorder(const sqlite::Database& database);

  void note_listed(const View& view);
  void note_run(RunRecord run);
  // Only of the jobs whose manager has been read.
  void note_gone(const View& view, const std::function<bool(std::string_view id)>& is_read);

  // Those that were new to the history since the last call, and were submitted from that time on.
  std::int64_t take_submissions(Instant since);

 private:
  // The numbers are stored, so new ones go at the end.
  enum class Phase : std::uint8_t { waiting, reserved, deferred, held, running, suspended, over };

  // What a job's owner can alter.
  struct Terms {
    Name queue;
    Name qos;
    Amount procs = 0;
    Seconds walltime{};

    friend bool operator==(const Terms&, const Terms&) = default;
  };

  struct Known {
    std::int64_t number = 0;  // of its row
    Instant created;
    Instant started;
    Name user;
    Terms terms;
    std::optional<Instant> last_failure;  // none before its first View
    std::uint32_t seen_in = 0;
    Phase phase = Phase::waiting;
  };

  static Phase phase_of(const View& view, JobIndex index, Phase before);
  Known& find_or_add(const View& view, JobIndex index);
  Known find_or_add(const RunRecord& run);
  Known add(const RunRecord& job, Instant created);
  void note_changes(const View& view, JobIndex index, Known& known);
  void note_phase(const View& view, JobIndex index, Known& known, Phase phase);
  void close(std::string_view id, Known& known, Event event);
  void tell(std::string_view id, const Known& known, Event event);
  void save(const Known& known, std::optional<Instant> closed = {}, std::string_view remark = "");

  EventWriter events_;
  UsageWriter usage_;
  sqlite::Statement find_;
  sqlite::Statement insert_;
  sqlite::Statement update_;
  sqlite::Statement names_;
  std::unordered_map<std::string, Known> known_;  // by full id: those not over, and those still listed
  std::vector<JobIndex> finished_;                // in this View, and not known to be over
  std::vector<Instant> submissions_;
  std::uint32_t views_ = 0;
};

}  // namespace lanai::history

// Writes and reads a dump: all the inputs of one scheduling pass, and its decisions, as lines of JSON. `lanai dump`
// saves one for a bug report, and `lanai plan` repeats the pass from it. See docs/reliability.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "base/record.hpp"
#include "config/setting.hpp"
#include "explain/view.hpp"

namespace lanai::dump {

// A dump's first line.
struct Heading {
  std::int64_t lanai_dump = 0;  // the version of the format
  std::string version;          // of Lanai
  Instant now;                  // the time of the pass
  std::string time_zone;        // as for $TZ

  LANAI_FIELDS(lanai_dump, version, now, time_zone)
};

// What the saved pass decided about one job, for comparison with a repeated pass.
struct JobDecision {
  std::string job;
  std::string state;  // as the reports give it: running, reserved, idle, ...
  std::int64_t priority = 0;
  std::optional<Instant> start;  // actual or reserved
  Allocation nodes;
  std::optional<JobAction> action;  // a preemption or other action that the pass ordered

  LANAI_FIELDS(job, state, priority, start, nodes, LANAI_AS(action, "act"))

  friend bool operator==(const JobDecision&, const JobDecision&) = default;
};

struct SavedPass {
  Heading heading;
  std::vector<Setting> settings;
  std::shared_ptr<const Snapshot> cluster;
  SchedulerState state;
  std::vector<JobDecision> decided;
};

// The text of a dump. `state` is the one that the View's pass was given. Settings that may be confidential are left
// out, and a secret key's value is hidden.
std::string write(const View& view, const SchedulerState& state);
// Only the lines of a dump that hold the state. Equal states give equal text.
std::string write(const SchedulerState& state);
// The file may be gzipped. Throws Error, with the file and the line.
SavedPass read(const Path& file);

// One sentence for each job about which the View's pass decided differently from the saved pass.
std::vector<std::string> differences(const SavedPass& saved, const View& view);

}  // namespace lanai::dump

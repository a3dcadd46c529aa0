// All that one pass was given, and what it decided, as a file for a bug report. See docs/reliability.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "config/setting.hpp"
#include "explain/view.hpp"

namespace lanai::dump {

struct Heading {
  std::int64_t lanai_dump = 0;  // the format
  std::string version;
  Instant now;
  std::string time_zone;  // as for $TZ
};

struct Decided {
  std::string job;
  std::string state;
  std::int64_t priority = 0;
  std::optional<Instant> start;
  Allocation nodes;
  std::optional<JobAction> act;

  friend bool operator==(const Decided&, const Decided&) = default;
};

struct SavedPass {
  Heading heading;
  std::vector<Setting> settings;
  std::shared_ptr<const Snapshot> cluster;
  SchedulerState state;
  std::vector<Decided> decided;
};

// `ledger` is what the View's pass was given. Settings that may be secret are left out.
std::string write(const View& view, const SchedulerState& state);
// Its part alone. Equal Ledgers give equal text.
std::string write(const SchedulerState& state);
// The file may be gzipped. Throws Error, with the place.
SavedPass read(const Path& file);

// A line for each job that the View's pass has treated otherwise.
std::vector<std::string> differences(const SavedPass& saved, const View& view);

}  // namespace lanai::dump

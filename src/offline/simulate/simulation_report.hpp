// The records that `lanai simulate --json` prints. Their field names are a public interface. Waits are in seconds, and
// all text is safe to print on a terminal.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/record.hpp"
#include "offline/simulate/simulation.hpp"

namespace lanai::simulate {

// The results under one configuration.
struct RunReport {
  std::string config;  // the path of the maui.cfg
  Figures overall;
  std::int64_t passes = 0;
  std::int64_t preemptions = 0;
  std::int64_t dropped = 0;               // the log's jobs that are left out of the statistics
  Named<std::int64_t> dropped_by_reason;  // by key_of(DropReason)
  std::vector<Group> by_class;
  std::vector<Group> by_size;
  std::vector<Group> by_user;
  std::optional<PowerFigures> power_saving;  // null without power saving
  std::optional<RangeCounts> start_ranges;   // null without --start-ranges

  LANAI_FIELDS(config, LANAI_INLINE(overall), passes, preemptions, dropped, dropped_by_reason, by_class, by_size,
               by_user, power_saving, start_ranges)
};

// The whole report, if there is one configuration.
struct SimulationReport {
  std::string trace;    // the log's name
  std::string machine;  // a description of the cluster
  std::int64_t procs = 0;
  std::int64_t gpus = 0;
  std::vector<std::string> notes;
  std::optional<double> recorded_mean_wait;  // on the cluster that wrote the log; null if the log has no start times
  RunReport first_run;

  LANAI_FIELDS(trace, machine, procs, gpus, notes, recorded_mean_wait, LANAI_INLINE(first_run))
};

// The whole report, if there are several configurations.
struct ComparisonReport {
  SimulationReport first;
  std::vector<RunReport> runs;  // of all the configurations, the first included

  LANAI_FIELDS(LANAI_INLINE(first), runs)
};

SimulationReport simulation_report(const Simulation& simulation);
ComparisonReport comparison_report(const Simulation& simulation);

}  // namespace lanai::simulate

// A whole simulation: one job log, replayed on one cluster under one or more configurations. `lanai simulate`,
// `lanai tune` and lanaid with SERVERMODE SIMULATION start here.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "config/loader.hpp"
#include "offline/simulate/statistics.hpp"
#include "offline/simulate/trace_reader.hpp"

namespace lanai::simulate {

struct SimulationOptions {
  std::vector<Path> configs;  // maui.cfg files; the first supplies the defaults below
  Path home;                  // base of the relative paths in the first configuration; if empty, that file's folder
  std::vector<Path> traces;   // the job log's files or folders; if empty, SIMWORKLOADTRACEFILE
  std::string nodes;          // a file that lists the nodes, or "64x16" for 64 nodes of 16 processors; may be empty
  Path queues;                // a file with the output of qstat -Qf; may be empty
  Amount procs = 0;           // if above 0, replay on a pool of this many processors
  OnUnreadable on_unreadable = OnUnreadable::stop;
  std::vector<Path> outputs;  // files that the caller will write; checked to be writable and not to be inputs
  Ranges ranges = Ranges::skipped;
};

// What power saving gains and costs, against the same configuration with every node on.
struct PowerFigures {
  double node_hours_saved = 0;
  double added_mean_wait = 0;  // in seconds

  LANAI_FIELDS(node_hours_saved, added_mean_wait)
};

// The replay of the log under one configuration.
struct ConfigRun {
  std::string config;  // the path of the maui.cfg
  Replay replay;
  Statistics statistics;
  std::optional<PowerFigures> power;
};

struct Simulation {
  Trace trace;
  ReplayCluster cluster;
  std::vector<ConfigRun> runs;
  std::vector<std::string> notes;  // caveats, which the reports print above the statistics
};

// Reads the configurations, the log and the cluster, and leaves Simulation::runs empty. Prints the configurations'
// warnings on stderr. Throws Error.
std::pair<Simulation, std::vector<LoadedConfig>> load_simulation(const SimulationOptions& options);
// Calls load_simulation(), and replays the log under each configuration. Shows progress if stderr is a terminal.
Simulation run_simulation(const SimulationOptions& options);

}  // namespace lanai::simulate

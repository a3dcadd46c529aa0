// One log, replayed on one machine under one or more configurations.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "config/loader.hpp"
#include "offline/simulate/statistics.hpp"
#include "offline/simulate/trace_reader.hpp"

namespace lanai::simulate {

struct StudyPlan {
  std::vector<Path> configs;
  Path home;                 // of the files that the first configuration names; by default its own folder
  std::vector<Path> traces;  // by default its SIMWORKLOADTRACEFILE
  std::string nodes;         // a file, or 64x16
  Path queues;
  Amount procs = 0;  // of a pool
  OnUnreadable on_unreadable = OnUnreadable::stop;
  std::vector<Path> outputs;  // that the caller will write, so that none may be an input
};

struct Run {
  std::string config;
  Replay replay;
  Statistics statistics;
};

struct Study {
  Trace trace;
  ReplayCluster testbed;
  std::vector<Run> runs;
  std::vector<std::string> notes;  // whatever a reader of the figures should know
};

// All but the runs. Warnings about the configurations go to stderr. Throws Error.
std::pair<Study, std::vector<LoadedConfig>> set_up(const StudyPlan& plan);
// The same, with the runs. Progress goes to stderr too, if that is a terminal.
Study conduct(const StudyPlan& plan);

}  // namespace lanai::simulate

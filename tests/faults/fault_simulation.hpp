// The daemon's Loop, API and store among users, a server and a bank, under virtual time and seeded faults.
#pragma once

#include "faults/world.hpp"

namespace lanai::test {

struct CrashPoint {
  int commit = 0;  // counted from 1
  bool is_after = false;
};

struct SimulationPlan {
  unsigned seed = 0;  // decides the policies, the jobs, which faults are in season, and when they strike
  int steps = 120;
  std::optional<CrashPoint> crash;
};

struct SimulationReport {
  std::vector<std::string> violations;
  std::string story;
  FlagSet<Fault> struck;
  int commits = 0;
  int starts = 0;
};

// Blows, calms down, lets every job finish, and audits the books. It stops at the first violation.
SimulationReport run_fault_simulation(const SimulationPlan& plan);

}  // namespace lanai::test

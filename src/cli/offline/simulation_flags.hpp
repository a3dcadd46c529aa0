// The flags that `lanai simulate` and `lanai tune` share, which choose the job log and the cluster to replay it on.
#pragma once

#include "cli/arguments.hpp"
#include "offline/simulate/simulation.hpp"

namespace lanai::commands {

class SimulationFlags {
 public:
  explicit SimulationFlags(Arguments& arguments);
  SimulationFlags(const SimulationFlags&) = delete;
  SimulationFlags& operator=(const SimulationFlags&) = delete;

  // Call after Arguments::parse(). `configs` are the paths of maui.cfg files. Throws Error if the flags conflict.
  [[nodiscard]] simulate::SimulationOptions options(const std::vector<std::string>& configs) const;

 private:
  // Mutable, because Arguments::parse() fills them in an object that the command declares const.
  mutable std::vector<std::string> traces_;
  mutable std::string nodes_;
  mutable std::string queues_;
  mutable std::string procs_;
  mutable bool skips_unreadable_ = false;
};

}  // namespace lanai::commands

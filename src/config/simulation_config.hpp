// The SIM... parameters, which tell the simulator what workload log to replay on what nodes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace lanai {

// When simulated jobs are submitted: at the times in the log, or whenever the backlog falls below a set number of jobs
// or of processor-seconds.
enum class Arrivals : std::uint8_t { as_recorded, by_jobs, by_proc_seconds };

// A nullopt means that maui.cfg does not set the parameter.
struct SimulationConfig {
  std::optional<std::string> workload_file;  // the log of jobs
  std::optional<std::string> resource_file;  // the description of the nodes
  std::optional<Arrivals> arrivals;
  std::int64_t depth = 16;  // the backlog to keep, in jobs or processor-seconds as `arrivals` says
};

}  // namespace lanai

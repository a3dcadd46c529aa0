// Runs Grid Engine's commands (qstat, qconf, qdel, ...) for the adapter, each within RMCFG TIMEOUT.
#pragma once

#include <pugixml.hpp>

#include "base/os/subprocess.hpp"
#include "model/manager_config.hpp"
#include "model/refusal.hpp"

namespace lanai::gridengine {

using Words = std::vector<std::string>;  // e.g. a command and its arguments

// Each method that runs a command throws Error if the command cannot be started or times out.
class Commands {
 public:
  Commands(const ManagerConfig& config, const StopFlag* stop)
      : environment_{config.environment}, timeout_{config.timeout}, stop_{stop} {}

  [[nodiscard]] CommandResult run(const Words& words) const;
  // These two return the command's standard output, and also throw Error if the command fails.
  [[nodiscard]] std::string output(const Words& words) const;
  [[nodiscard]] pugi::xml_document xml(const Words& words) const;
  // Runs a command that changes something. Returns nullopt on success, or Grid Engine's refusal. Throws Error if the
  // command could not reach the qmaster.
  // NOLINTNEXTLINE(modernize-use-nodiscard): some callers ignore a refusal
  std::optional<Refusal> run_action(const Words& words) const;

  // An environment variable as the commands see it, with RMCFG ENV applied. Empty if it is not set.
  [[nodiscard]] std::string variable(const std::string& name) const;

 private:
  std::vector<std::string> environment_;
  Seconds timeout_;
  const StopFlag* stop_;
};

}  // namespace lanai::gridengine

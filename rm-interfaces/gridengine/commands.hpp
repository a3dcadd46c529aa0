// Grid Engine's own commands, each with a deadline.
#pragma once

#include <pugixml.hpp>

#include "base/os/subprocess.hpp"
#include "model/manager_config.hpp"
#include "model/refusal.hpp"

namespace lanai::gridengine {

using Words = std::vector<std::string>;

// All throw Error if a command cannot be run or is late.
class Commands {
 public:
  Commands(const ManagerConfig& config, const StopFlag* stop)
      : environment_{config.environment}, timeout_{config.timeout}, stop_{stop} {}

  [[nodiscard]] CommandResult run(const Words& words) const;
  // These throw Error if it fails, too.
  [[nodiscard]] std::string output(const Words& words) const;
  [[nodiscard]] pugi::xml_document xml(const Words& words) const;
  // Throws Error if the master was not reached.
  std::optional<Refusal> order(const Words& words) const;  // NOLINT(modernize-use-nodiscard): it is run for its effect

  // As the commands see it. Empty if it is not set.
  [[nodiscard]] std::string variable(const std::string& name) const;

 private:
  std::vector<std::string> environment_;
  Seconds timeout_;
  const StopFlag* stop_;
};

}  // namespace lanai::gridengine

// What all parts of the loop share: the configuration in force, the saved state, the log, and the site's programs. A
// test of one part gives it a LoopContext over a store in memory.
#pragma once

#include <functional>
#include "config/config.hpp"
#include "daemon/loop/programs.hpp"
#include "daemon/loop/state_committer.hpp"

namespace lanai {

struct LoopContext {
  [[nodiscard]] const SchedulerState& state() const { return committer.state(); }
  // False in TEST mode, in which the daemon plans but sends nothing.
  [[nodiscard]] bool acts() const { return config->mode.value == ServerMode::normal; }
  [[nodiscard]] bool has_several_managers() const { return config->managers.size() > 1; }

  void run(std::optional<ProgramCall> call) const {
    if (call && acts()) run_program(std::move(*call));
  }
  // Runs NOTIFICATIONPROGRAM, if the site has one. Like run(), it does nothing in TEST mode.
  void notify(std::string_view tag, std::string_view text) const { run(notification(config->programs, tag, text)); }
  // Logs a message about one resource manager, and names that manager if there are several.
  void log_for(std::size_t manager, LogLevel level, std::string_view message) const {
    log(level, has_several_managers() ? fmt::format("RMCFG[{}]: {}", config->managers[manager].label(), message)
                                      : std::string{message});
  }

  std::shared_ptr<const Config> config;
  StateCommitter committer;
  Log log;
  std::function<void(ProgramCall)> run_program;  // does not wait for the program
};

}  // namespace lanai

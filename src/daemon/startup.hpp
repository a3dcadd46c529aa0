// What must hold before the daemon runs on a configuration, at its start and at each reload.
#pragma once

#include "config/home.hpp"
#include "config/loader.hpp"
#include "migrate/legacy.hpp"

namespace lanai {

struct DaemonOptions {
  Home home;
  bool foreground = false;
  bool test = false;
  bool accept_unapplied = false;
};

// Reads maui.cfg. Throws Error, with every reason, if the daemon must not run on it.
LoadedConfig load_daemon_config(const DaemonOptions& options);
// SQLite would take a file that has been cut to nothing for a new one. Throws Error if a daemon has used it.
void require_state_not_emptied(const Path& database);
// What Maui has saved after `since`, if anything. Throws Error if a hold or a reservation in it cannot be taken over,
// and that is not accepted.
std::optional<migrate::Legacy> find_legacy(const DaemonOptions& options, const Config& config, Instant since);

}  // namespace lanai

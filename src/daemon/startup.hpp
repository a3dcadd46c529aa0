// What must hold before the daemon runs on a configuration, at its start and at each reload.
#pragma once

#include "config/home.hpp"
#include "config/loader.hpp"
#include "offline/maui-import/maui_state.hpp"

namespace lanai {

struct DaemonOptions {
  Home home;
  bool foreground = false;
  bool test = false;
  bool accept_unapplied = false;
  bool fresh_state = false;
};

// Reads maui.cfg. Throws Error, with every reason, if the daemon must not run on it.
LoadedConfig load_daemon_config(const DaemonOptions& options);
// Throws Error if a daemon that runs on `present` cannot go over to `next`.
void require_reloadable(const Config& next, const Config& present, const DaemonOptions& options);

// SQLite would take a file that is missing, or has been cut to nothing, for a new one. Throws Error if a daemon has
// used it, unless a missing one is accepted.
void require_state_not_lost(const Path& database, const DaemonOptions& options);
// SQLite's write-ahead log needs memory that is shared through the file, which a network file system does not keep
// coherent. Throws Error, with the remedy.
void require_local_file_system(const Path& state_folder, const Home& home);
// By the f_type of statfs(2).
bool is_network_file_system(std::uint32_t type);
// What Maui has saved after `since`, if anything. Throws Error if a hold or a reservation in it cannot be taken over,
// and that is not accepted.
std::optional<migrate::MauiState> find_legacy(const DaemonOptions& options, const Config& config, Instant since);

}  // namespace lanai

// What must hold before the daemon runs on a configuration, at its start and at each reload.
#pragma once

#include <memory>

#include "base/socket.hpp"
#include "config/home.hpp"
#include "config/loader.hpp"
#include "resource_manager.hpp"

namespace lanai {

struct DaemonOptions {
  Home home;
  bool foreground = false;
  bool test = false;
  bool accept_unapplied = false;
};

// Reads maui.cfg. Throws Error, with every reason, if the daemon must not run on it.
LoadedConfig load_daemon_config(const DaemonOptions& options);
// Throws Error if Maui has saved holds or reservations since Lanai last took over, and their loss is not accepted.
void require_no_state_lost(const DaemonOptions& options, const Config& config, const Path& database);
// Throws Error.
std::shared_ptr<ResourceManager> make_manager(const ManagerConfig& config, const Home& home, const StopFlag& stop);

}  // namespace lanai

// The body of lanaid. It takes the locks in the home (see config/home.hpp), opens the databases and the sockets,
// starts the threads, and runs the Loop with the real clock.
#pragma once

#include <functional>

#include "daemon/startup.hpp"

namespace lanai {

// Calls `ready` once commands can be answered, and returns after SIGTERM or SIGINT. SIGHUP reloads maui.cfg. Throws
// Error if it cannot start. The process must have no other thread yet, because this sets the signal mask that all
// threads inherit.
void run_daemon(const DaemonOptions& options, const std::function<void()>& ready);

}  // namespace lanai

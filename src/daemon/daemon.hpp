// The running daemon: gives the Loop its clock, threads, sockets and files.
#pragma once

#include <functional>

#include "daemon/startup.hpp"

namespace lanai {

// Calls `ready` once commands can be answered, and returns after SIGTERM or SIGINT. Throws Error if it cannot start.
// No other thread may exist yet.
void run_daemon(const DaemonOptions& options, const std::function<void()>& ready);

}  // namespace lanai

// Finds the folder that has the daemon's databases, for `lanai backup` and `lanai restore`.
#pragma once

#include "config/home.hpp"

namespace lanai::commands {

inline constexpr const char* test_flag_help = "Use the databases of a daemon that runs with --test";

// A daemon in TEST mode, whether by --test (`is_test`) or by maui.cfg, keeps its databases apart.
Path state_folder_of(const Home& home, bool is_test);

}  // namespace lanai::commands

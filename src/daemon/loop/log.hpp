// The daemon's log: LOGFILE, LOGLEVEL and rolling.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "base/os/file.hpp"
#include "config/config.hpp"

namespace lanai {

enum class LogLevel : std::uint8_t {
  error,
  warning,
  notice,  // holds, deferrals, and the daemon's own comings and goings
  start,   // from LOGLEVEL 1
  pass,    // from LOGLEVEL 4
};

// May be called from any thread, and never throws.
using Log = std::function<void(LogLevel, std::string_view)>;

// Throws Error if the file cannot be opened.
Log open_log(const Path& file, const LogConfig& config, bool also_to_stderr);

}  // namespace lanai

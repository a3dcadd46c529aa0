// Reads logs of any known kind, and tells the kind by their lines.
#pragma once

#include <vector>

#include "base/os/file.hpp"
#include "offline/simulate/trace.hpp"

namespace lanai::simulate {

enum class OnUnreadable : bool { stop, drop };

// Each path is a file, or a folder of them. Throws Error, with the file and line.
Trace read_trace(const std::vector<Path>& paths, OnUnreadable on_unreadable = OnUnreadable::stop);

}  // namespace lanai::simulate

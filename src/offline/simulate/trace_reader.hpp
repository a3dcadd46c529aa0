// Reads job logs for the simulator. The format (Standard Workload Format, PBS accounting log or Maui's statistics) is
// detected from the lines, and must be the same in all files.
#pragma once

#include <vector>

#include "base/os/file.hpp"
#include "offline/simulate/trace.hpp"

namespace lanai::simulate {

// What a malformed line does: stop with an error, or count as a dropped job.
enum class OnUnreadable : bool { stop, drop };

// Each path is a file, or a folder that is searched recursively; a folder's files that hold no log are skipped, with a
// note. Throws Error, naming the file and line.
Trace read_trace(const std::vector<Path>& paths, OnUnreadable on_unreadable = OnUnreadable::stop);

}  // namespace lanai::simulate

// Sends runs to a MariaDB or MySQL server.
#pragma once

#include <span>

#include "config/monitor_config.hpp"
#include "storage/run_table.hpp"

namespace lanai::history {

// The name of the mark of the last run that this archive has.
std::string archive_mark(const ArchiveConfig& config);

// All or none. A run that the table has is replaced, so it may be given again after a doubt. It makes the table if
// there is none. Throws Error.
void send_to_archive(const ArchiveConfig& config, std::span<const NumberedRun> runs);

}  // namespace lanai::history

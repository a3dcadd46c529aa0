// Writes finished runs to the archive: a table on the site's MariaDB or MySQL server (ARCHIVECFG), which keeps them
// after history.db has pruned them. The DeliveryQueue calls this on a worker thread.
#pragma once

#include <span>

#include "config/monitor_config.hpp"
#include "storage/run_table.hpp"

namespace lanai::history {

// The name under which history.db stores (see history::mark) the number of the last run sent to this archive.
std::string archive_mark(const ArchiveConfig& config);

// Sends the runs in one transaction, creating the table if it is missing. A run that the table already has is replaced,
// so it is safe to send runs again after an unknown outcome. Throws Error.
void send_to_archive(const ArchiveConfig& config, std::span<const NumberedRun> runs);

}  // namespace lanai::history

// Drops what is past its retention, a little at a time.
#pragma once

#include "config/monitor_config.hpp"
#include "storage/sqlite.hpp"

namespace lanai::history {

inline constexpr std::int64_t pruned_at_once = 1000;  // rows of each table

// Runs numbered after `last_archived` stay. Returns whether more may be due.
bool prune(const sqlite::Database& database, const HistoryConfig& config, Instant now, std::int64_t last_archived);

}  // namespace lanai::history

// Deletes the rows of history.db that are older than the site keeps them. It works in small batches, so that no
// transaction is long. The HistoryWriter calls it.
#pragma once

#include "config/monitor_config.hpp"
#include "storage/sqlite.hpp"

namespace lanai::history {

inline constexpr std::int64_t pruned_at_once = 1000;  // the most rows that one call deletes from each table

// Deletes one batch, and returns whether more rows may be due. Runs numbered after `last_archived` are kept whatever
// their age, because the site's archive database does not have them yet.
bool prune(const sqlite::Database& database, const HistoryConfig& config, Instant now, std::int64_t last_archived);

}  // namespace lanai::history

#include "storage/history/pruning.hpp"

#include <fmt/core.h>

#include "base/local_time.hpp"
#include "storage/history/samples.hpp"

namespace lanai::history {

bool prune(const sqlite::Database& database, const HistoryConfig& config, Instant now, std::int64_t last_archived) {
  bool has_more = false;
  const auto drop = [&](std::string_view table, std::string_view test, auto oldest) {
    sqlite::Statement{
        database, fmt::format("DELETE FROM {0} WHERE rowid IN (SELECT rowid FROM {0} WHERE {1} LIMIT {2})", table, test,
                              pruned_at_once)}
        .run(oldest, last_archived);
    has_more = database.query_integer("SELECT changes()") == pruned_at_once || has_more;
  };
  for (const auto& kind : sample_kinds) drop(kind.table, "at < ?", now - config.keep_samples);
  drop("events", "at < ?", now - config.keep_jobs);
  drop("jobs", "closed < ?", now - config.keep_jobs);
  drop("runs", "ended < ? AND +number <= ?", now - config.keep_jobs);
  drop("episodes", "cleared < ?", now - config.keep_jobs);
  drop("days", "day < ?", std::int64_t{day_of(now - config.keep_summaries).time_since_epoch().count()});
  return has_more;
}

}  // namespace lanai::history

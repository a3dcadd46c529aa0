#include "store/schema.hpp"

#include <array>

#include "base/error.hpp"

namespace lanai {
namespace {

constexpr std::int64_t application_id = 0x4c4e4149;  // "LNAI"

// Step N leads from format N to N + 1. A released step never changes. Times are seconds since 1970.
constexpr std::array migrations{R"sql(
  CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    created INTEGER NOT NULL,
    defer_count INTEGER NOT NULL,
    last_counted INTEGER,
    released INTEGER,
    admitted_as TEXT NOT NULL,
    forgone_qos TEXT NOT NULL,
    paused_seconds INTEGER NOT NULL,
    paused_since INTEGER,
    missing_since INTEGER,
    failures INTEGER NOT NULL,
    races INTEGER NOT NULL,
    last_failure INTEGER NOT NULL,
    failure_message TEXT NOT NULL,
    reserved_for INTEGER
  ) WITHOUT ROWID;

  CREATE TABLE holds (
    job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('user', 'system', 'batch', 'defer')),
    since INTEGER NOT NULL,
    until INTEGER,
    set_by TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (job, kind)
  ) WITHOUT ROWID;

  CREATE TABLE starts (
    job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    sent INTEGER NOT NULL,
    start_count_before INTEGER NOT NULL,
    backfilled INTEGER NOT NULL,
    confirmed INTEGER NOT NULL,
    first_missed INTEGER
  ) WITHOUT ROWID;

  CREATE TABLE shares (
    job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    role TEXT NOT NULL CHECK (role IN ('start', 'reservation', 'failure')),
    position INTEGER NOT NULL,
    node TEXT NOT NULL,
    resource TEXT NOT NULL,
    amount INTEGER NOT NULL,
    PRIMARY KEY (job, role, position)
  ) WITHOUT ROWID;

  CREATE TABLE troubled_nodes (
    name TEXT PRIMARY KEY,
    last_user TEXT NOT NULL,
    last_failure INTEGER NOT NULL,
    message TEXT NOT NULL,
    rounds INTEGER NOT NULL,
    avoided_until INTEGER NOT NULL
  ) WITHOUT ROWID;
)sql"};

}  // namespace

sqlite::Database open_state_database(const Path& file) {
  sqlite::Database database{file};
  const auto version = database.query_integer("PRAGMA user_version");
  const bool is_new = database.query_integer("SELECT count(*) FROM sqlite_schema") == 0;
  if (!is_new && (database.query_integer("PRAGMA application_id") != application_id || version < 1)) {
    throw Error{"{} is not a state database of Lanai's", file.string()};
  }
  if (version > std::ssize(migrations)) {
    throw Error{"{} has format {}, from a later release; this one reads up to format {}", file.string(), version,
                migrations.size()};
  }
  // FULL: a change that has been acknowledged survives a loss of power too.
  database.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
  for (auto step = static_cast<std::size_t>(is_new ? 0 : version); step < migrations.size(); ++step) {
    const sqlite::Transaction transaction{database};
    database.execute(migrations.at(step));
    database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, step + 1));
    transaction.commit();
  }
  return database;
}

}  // namespace lanai

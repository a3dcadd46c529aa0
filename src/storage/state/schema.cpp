#include "storage/state/schema.hpp"

#include <sqlite3.h>

#include <array>

#include "base/error.hpp"

namespace lanai {
namespace {

// Creates format 6, the first that was released. Times are seconds since 1970, and durations are seconds.
constexpr const char* create_format_6 = R"sql(
  -- What Lanai itself knows of each job (JobRecord). Its parts are in the tables that refer to this one.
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
    reserved_for INTEGER,
    system_priority INTEGER,
    priority_is_relative INTEGER NOT NULL DEFAULT 0,
    bypasses INTEGER NOT NULL DEFAULT 0,
    has_claim INTEGER NOT NULL DEFAULT 0,
    suspended_seconds INTEGER NOT NULL DEFAULT 0,
    suspended_since INTEGER,
    overusing_since INTEGER,
    node_down_since INTEGER,
    chosen_qos TEXT NOT NULL DEFAULT '',
    qos_is_granted INTEGER NOT NULL DEFAULT 0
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

  -- The nodes and resources of a job's start or reservation, and the nodes on which its starts failed.
  CREATE TABLE shares (
    job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    role TEXT NOT NULL CHECK (role IN ('start', 'reservation', 'failure')),
    position INTEGER NOT NULL,
    node TEXT NOT NULL,
    resource TEXT NOT NULL,
    amount INTEGER NOT NULL,
    PRIMARY KEY (job, role, position)
  ) WITHOUT ROWID;

  -- Nodes on which starts have failed, or that are busy without a job (NodeRecord).
  CREATE TABLE troubled_nodes (
    name TEXT PRIMARY KEY,
    last_user TEXT NOT NULL,
    last_failure INTEGER NOT NULL,
    message TEXT NOT NULL,
    rounds INTEGER NOT NULL,
    avoided_until INTEGER NOT NULL
  ) WITHOUT ROWID;

  -- The last action other than a start that the scheduler took on each job.
  CREATE TABLE interventions (
    job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    act INTEGER NOT NULL,
    cause INTEGER NOT NULL,
    at INTEGER NOT NULL,
    subject TEXT NOT NULL,
    allowed INTEGER NOT NULL,
    measured INTEGER NOT NULL,
    rule TEXT NOT NULL,
    rule_file TEXT NOT NULL,
    rule_line INTEGER NOT NULL,
    start_count INTEGER NOT NULL,
    progress INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    refusal TEXT NOT NULL
  ) WITHOUT ROWID;

  -- One row: up to when fairshare usage has been charged.
  CREATE TABLE accounts (charged_until INTEGER NOT NULL, last_end INTEGER NOT NULL);
  INSERT INTO accounts (charged_until, last_end) VALUES (0, 0);

  -- Fairshare usage (UsageSlice).
  CREATE TABLE usage (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER NOT NULL,
    amount REAL NOT NULL,
    PRIMARY KEY (kind, name, since)
  ) WITHOUT ROWID;

  -- The runs in progress (Run). The table run_notes has their RunNotes.
  CREATE TABLE runs (
    job TEXT PRIMARY KEY,
    user TEXT NOT NULL,
    user_group TEXT NOT NULL,
    account TEXT NOT NULL,
    class TEXT NOT NULL,
    qos TEXT NOT NULL,
    asked_qos TEXT NOT NULL,
    submitted INTEGER NOT NULL,
    started INTEGER NOT NULL,
    walltime INTEGER NOT NULL,
    procs INTEGER NOT NULL,
    memory INTEGER NOT NULL,
    equivalents REAL NOT NULL,
    speed REAL NOT NULL,
    suspended INTEGER NOT NULL,
    cpu_time INTEGER,
    memory_used INTEGER NOT NULL,
    swap_used INTEGER NOT NULL
  ) WITHOUT ROWID;

  -- The row for a period of a standing reservation has an empty name, as its rules are in maui.cfg.
  CREATE TABLE reservations (
    number INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER NOT NULL,
    used_by TEXT NOT NULL,
    released INTEGER NOT NULL,
    name TEXT NOT NULL,
    made TEXT NOT NULL,
    owner TEXT NOT NULL,
    flags INTEGER NOT NULL,
    partition_name TEXT NOT NULL,
    tasks INTEGER NOT NULL
  );

  CREATE TABLE reservation_parts (
    reservation INTEGER NOT NULL REFERENCES reservations ON DELETE CASCADE,
    role TEXT NOT NULL CHECK (role IN ('node', 'feature', 'task')),
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    amount INTEGER NOT NULL,
    PRIMARY KEY (reservation, role, position)
  ) WITHOUT ROWID;

  CREATE TABLE reservation_access (
    reservation INTEGER NOT NULL REFERENCES reservations ON DELETE CASCADE,
    position INTEGER NOT NULL,
    test INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    name TEXT NOT NULL,
    most INTEGER NOT NULL,
    rule INTEGER NOT NULL,
    affinity INTEGER NOT NULL,
    PRIMARY KEY (reservation, position)
  ) WITHOUT ROWID;

  -- One row (Controls).
  CREATE TABLE controls (
    stopped_since INTEGER NOT NULL,
    stopped_until INTEGER NOT NULL,
    stopped_by TEXT NOT NULL,
    counted_since INTEGER NOT NULL,
    took_over INTEGER NOT NULL
  );
  INSERT INTO controls (stopped_since, stopped_until, stopped_by, counted_since, took_over) VALUES (0, 0, '', 0, 0);

  -- The audit log (AuditRecord).
  CREATE TABLE deeds (
    number INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    user TEXT NOT NULL,
    host TEXT NOT NULL,
    what TEXT NOT NULL
  );
  CREATE INDEX deeds_by_user ON deeds (user);

  CREATE TABLE run_notes (
    job TEXT PRIMARY KEY,
    hosts TEXT NOT NULL,
    nodes_asked INTEGER NOT NULL,
    procs_asked INTEGER NOT NULL,
    procs_per_node INTEGER NOT NULL,
    disk INTEGER NOT NULL,
    swap INTEGER NOT NULL,
    arch TEXT NOT NULL,
    opsys TEXT NOT NULL,
    features TEXT NOT NULL,
    flags TEXT NOT NULL,
    partition_name TEXT NOT NULL,
    reservation TEXT NOT NULL,
    earliest_start INTEGER NOT NULL,
    credit INTEGER NOT NULL,
    bypasses INTEGER NOT NULL,
    name_hash INTEGER NOT NULL DEFAULT 0,
    suggested INTEGER NOT NULL DEFAULT 0
  ) WITHOUT ROWID;

  -- The statistics of finished jobs, by credential (JobStatistics).
  CREATE TABLE tallies (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    jobs INTEGER NOT NULL,
    successes INTEGER NOT NULL,
    requested REAL NOT NULL,
    dedicated REAL NOT NULL,
    used REAL NOT NULL,
    wait REAL NOT NULL,
    longest_wait REAL NOT NULL,
    expansion REAL NOT NULL,
    largest_expansion REAL NOT NULL,
    accuracy REAL NOT NULL,
    bypasses INTEGER NOT NULL,
    most_bypasses INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
  ) WITHOUT ROWID;

  -- Lines that are not yet in the daily statistics file.
  CREATE TABLE unwritten_lines (number INTEGER PRIMARY KEY, made INTEGER NOT NULL, line TEXT NOT NULL);

  CREATE TABLE fundings (
    job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    own_account TEXT NOT NULL,
    account TEXT NOT NULL,
    denials INTEGER NOT NULL,
    denied_at INTEGER NOT NULL,
    is_outage INTEGER NOT NULL,
    denied_account TEXT NOT NULL,
    message TEXT NOT NULL,
    needed REAL,
    available REAL
  ) WITHOUT ROWID;

  -- The liens that the allocation manager holds for jobs (Lien).
  CREATE TABLE earmarks (
    id TEXT PRIMARY KEY,
    created INTEGER NOT NULL,
    since INTEGER NOT NULL,
    stage INTEGER NOT NULL,
    job TEXT NOT NULL,
    user TEXT NOT NULL,
    account TEXT NOT NULL,
    class TEXT NOT NULL,
    qos TEXT NOT NULL,
    machine TEXT NOT NULL,
    node_type TEXT NOT NULL,
    procs INTEGER NOT NULL,
    nodes INTEGER NOT NULL,
    duration INTEGER NOT NULL
  ) WITHOUT ROWID;

  -- Charges and releases that the allocation manager has not acknowledged (PendingTransaction).
  CREATE TABLE outbox (
    number INTEGER PRIMARY KEY,
    kind INTEGER NOT NULL,
    started INTEGER NOT NULL,
    ended INTEGER NOT NULL,
    cpu_rate REAL NOT NULL,
    in_doubt INTEGER NOT NULL,
    job TEXT NOT NULL,
    user TEXT NOT NULL,
    account TEXT NOT NULL,
    class TEXT NOT NULL,
    qos TEXT NOT NULL,
    machine TEXT NOT NULL,
    node_type TEXT NOT NULL,
    procs INTEGER NOT NULL,
    nodes INTEGER NOT NULL,
    duration INTEGER NOT NULL
  );

  -- Finished runs (RunRecord), until history.db has them.
  CREATE TABLE ended_runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    job TEXT NOT NULL,
    name TEXT NOT NULL,
    user TEXT NOT NULL,
    group_name TEXT NOT NULL,
    account TEXT NOT NULL,
    class TEXT NOT NULL,
    qos TEXT NOT NULL,
    project TEXT NOT NULL,
    submitted INTEGER NOT NULL,
    started INTEGER NOT NULL,
    ended INTEGER NOT NULL,
    walltime INTEGER NOT NULL,
    suspended INTEGER NOT NULL,
    procs INTEGER NOT NULL,
    speed REAL NOT NULL,
    nodes TEXT NOT NULL,
    memory_asked INTEGER NOT NULL,
    memory_used INTEGER NOT NULL,
    cpu_time INTEGER,
    exit_status INTEGER,
    outcome TEXT NOT NULL,
    remark TEXT NOT NULL
  );

  -- Run-time prediction: site_habit is the SiteRuntimeHistory, and habits with past_runs each user's RuntimeHistory.
  CREATE TABLE site_habit (work REAL NOT NULL, mean_run REAL NOT NULL, last_end INTEGER NOT NULL);
  CREATE TABLE habits (user TEXT PRIMARY KEY, work REAL NOT NULL, surprise REAL NOT NULL) WITHOUT ROWID;
  CREATE TABLE past_runs (
    user TEXT NOT NULL REFERENCES habits ON DELETE CASCADE,
    position INTEGER NOT NULL,
    walltime INTEGER NOT NULL,
    procs INTEGER NOT NULL,
    name INTEGER NOT NULL,
    run INTEGER NOT NULL,
    PRIMARY KEY (user, position)
  ) WITHOUT ROWID;
)sql";

constexpr const char* upgrade_to_format_7 = R"sql(
  ALTER TABLE jobs ADD COLUMN unwatched INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE controls ADD COLUMN last_poll INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE troubled_nodes ADD COLUMN busy_since INTEGER;
  ALTER TABLE runs ADD COLUMN missing_since INTEGER;
  ALTER TABLE runs ADD COLUMN counted_until INTEGER;
  ALTER TABLE runs ADD COLUMN start_is_estimated INTEGER NOT NULL DEFAULT 0;

  -- One row: the number of the last commit.
  CREATE TABLE commits (last_sequence INTEGER NOT NULL);
  INSERT INTO commits (last_sequence) VALUES (0);
)sql";

constexpr const char* upgrade_to_format_8 = R"sql(
  ALTER TABLE deeds ADD COLUMN jobs TEXT NOT NULL DEFAULT '';
  ALTER TABLE deeds ADD COLUMN job_event TEXT NOT NULL DEFAULT '';
  ALTER TABLE deeds ADD COLUMN job_detail TEXT NOT NULL DEFAULT '';

  -- The hosts that are switched off to save power, or are waking (PowerRecord).
  CREATE TABLE power (
    host TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    since INTEGER NOT NULL
  ) WITHOUT ROWID;

  ALTER TABLE runs ADD COLUMN gpus INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE runs ADD COLUMN licences TEXT NOT NULL DEFAULT '';
  ALTER TABLE ended_runs ADD COLUMN gpus INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE ended_runs ADD COLUMN licences TEXT NOT NULL DEFAULT '';

  -- The last commit that this file has in common with etcd, and the term in which the file was last offered to etcd.
  ALTER TABLE commits ADD COLUMN shared_sequence INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE commits ADD COLUMN shared_term INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE commits ADD COLUMN offered_term INTEGER NOT NULL DEFAULT 0;
  -- Format 6 did not number its commits, and 0 would mark the file as never used.
  UPDATE commits SET last_sequence = 1 WHERE last_sequence = 0 AND
    (EXISTS (SELECT 1 FROM deeds) OR EXISTS (SELECT 1 FROM jobs) OR (SELECT charged_until FROM accounts) > 0);

  -- At most one row (LeaderNotes).
  CREATE TABLE leader_notes (alerts TEXT NOT NULL, changed_parameters TEXT NOT NULL);
)sql";

constexpr const char* upgrade_to_format_9 = R"sql(
  ALTER TABLE site_habit ADD COLUMN peak_backlog REAL NOT NULL DEFAULT 0;
  ALTER TABLE site_habit ADD COLUMN peaked_at INTEGER NOT NULL DEFAULT 0;
  -- SiteRuntimeHistory::bins.
  CREATE TABLE walltime_bins (position INTEGER PRIMARY KEY, share REAL NOT NULL, recent INTEGER NOT NULL);

  -- At most one row (WaitModel), and its weights.
  CREATE TABLE wait_model (
    first_offset_median REAL NOT NULL,
    first_offset_high REAL NOT NULL,
    later_offset_median REAL NOT NULL,
    later_offset_high REAL NOT NULL,
    learned_jobs INTEGER NOT NULL,
    counts_jobs INTEGER NOT NULL,
    counts_by_p50 INTEGER NOT NULL,
    counts_by_p90 INTEGER NOT NULL
  );
  CREATE TABLE wait_weights (position INTEGER PRIMARY KEY, median REAL NOT NULL, high REAL NOT NULL);
)sql";

// A new file goes through every step. A step that has been released never changes.
constexpr std::array state_steps{create_format_6, upgrade_to_format_7, upgrade_to_format_8, upgrade_to_format_9};
constexpr sqlite::Format state_format{
    .noun = "state database", .application_id = 0x4c4e4149 /* "LNAI" */, .oldest_version = 6, .steps = state_steps};

// Returns the file's format after checking the whole file. Damage that went unnoticed here would later fail a commit,
// and so stop all job starts, at a time when nobody is watching.
std::int64_t version_if_undamaged(const sqlite::Database& database, const Path& file) {
  std::string finding;
  try {
    const auto version = sqlite::checked_version(database, state_format);
    finding = database.find_damage();
    if (finding.empty()) return version;
  } catch (const Error&) {
    const int code = sqlite3_errcode(database.handle());
    if (code != SQLITE_CORRUPT && code != SQLITE_NOTADB) throw;
    finding = sqlite3_errstr(code);
  }
  throw Error{"{} is damaged: {}\n{}", file.string(), finding, advice_on_damage};
}

}  // namespace

sqlite::Database open_state_image(std::string_view bytes) {
  auto database = sqlite::Database::deserialize(bytes);
  sqlite::upgrade(database, state_format, sqlite::checked_version(database, state_format));
  return database;
}

LogPosition shared_position_of(const sqlite::Database& state) {
  LogPosition position;
  sqlite::Statement{state, "SELECT shared_sequence, shared_term FROM commits"}.read_one(position.sequence,
                                                                                        position.term);
  return position;
}

sqlite::Database open_state_database(const Path& file) {
  sqlite::make_private(file);
  sqlite::Database database{file};
  const auto version = version_if_undamaged(database, file);
  // With synchronous = FULL, an acknowledged change also survives a loss of power.
  database.execute(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY");
  sqlite::upgrade(database, state_format, version);
  return database;
}

}  // namespace lanai

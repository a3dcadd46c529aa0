#include "storage/state/sqlite_state_store.hpp"

#include "base/error.hpp"
#include "storage/state/control_tables.hpp"
#include "storage/state/fund_tables.hpp"
#include "storage/state/reservation_tables.hpp"
#include "storage/state/runtime_tables.hpp"
#include "storage/state/schema.hpp"
#include "storage/state/usage_tables.hpp"

namespace lanai {
namespace {

using Records = std::unordered_map<std::string, JobRecord>;

JobRecord& record_of(Records& records, const std::string& id) {
  const auto found = records.find(id);
  if (found == records.end()) throw Error{"the state database is damaged: job {} has parts but no record", id};
  return found->second;
}

Records load_jobs(const sqlite::Database& database) {
  Records records;
  sqlite::Statement rows{database, "SELECT * FROM jobs"};
  std::string id;
  Instant reserved;  // NULL is read as 0
  SystemPriority priority;
  ChosenQos chosen;
  for (JobRecord job;
       rows.read(id, job.created, job.defer_count, job.last_counted, job.released, job.admitted_as, job.forgone_qos,
                 job.pause.past, job.pause.since, job.missing_since, job.failures.count, job.failures.races,
                 job.failures.last, job.failures.message, reserved, priority.value, priority.relative, job.bypasses,
                 job.has_claim, job.suspension.past, job.suspension.since, job.overusing_since, job.node_down_since,
                 chosen.qos, chosen.granted, job.unwatched);) {
    auto& record = records[id] = job;
    if (reserved != Instant{}) record.reservation = JobReservation{.start = reserved};
    if (priority.value != 0) record.system_priority = priority;
    if (!chosen.qos.empty()) record.chosen_qos = chosen;
  }
  return records;
}

void load_holds(const sqlite::Database& database, Records& records) {
  sqlite::Statement rows{database, "SELECT * FROM holds"};
  std::string id;
  std::string kind;
  std::string reason;
  Instant until;
  for (Hold hold; rows.read(id, kind, hold.since, until, hold.by, reason);) {
    auto& record = record_of(records, id);
    hold.reason = reason_from_string(reason);
    if (kind == "user") record.user_hold = hold;
    if (kind == "system") record.system_hold = hold;
    if (kind == "batch") record.batch_hold = hold;
    if (kind == "defer" && hold.reason) record.deferral = Deferral{*hold.reason, hold.since, until};
  }
}

void load_starts(const sqlite::Database& database, Records& records) {
  sqlite::Statement rows{database, "SELECT * FROM starts"};
  std::string id;
  for (StartRecord start;
       rows.read(id, start.at, start.start_count_before, start.backfilled, start.confirmed, start.first_missed);) {
    record_of(records, id).start = start;
  }
}

void load_interventions(const sqlite::Database& database, Records& records) {
  sqlite::Statement rows{database, "SELECT * FROM interventions"};
  std::string id;
  std::int64_t line = 0;
  for (Intervention each;
       rows.read(id, each.act, each.cause, each.at, each.subject, each.limit, each.measured, each.rule.setting,
                 each.rule.file, line, each.start_count, each.progress, each.failures, each.refusal);) {
    each.rule.line = static_cast<int>(line);
    record_of(records, id).intervention = each;
  }
}

void add_share(Allocation& allocation, Name node, Name resource, Amount amount) {
  if (allocation.empty() || allocation.back().node != node) allocation.push_back({node, {}});
  allocation.back().resources.add(resource, amount);
}

void load_shares(const sqlite::Database& database, Records& records) {
  sqlite::Statement rows{database, "SELECT job, role, node, resource, amount FROM shares ORDER BY job, role, position"};
  std::string id;
  std::string role;
  Name node;
  Name resource;
  for (Amount amount = 0; rows.read(id, role, node, resource, amount);) {
    auto& record = record_of(records, id);
    if (role == "start" && record.start) add_share(record.start->allocation, node, resource, amount);
    if (role == "reservation" && record.reservation) add_share(record.reservation->allocation, node, resource, amount);
    if (role == "failure") record.failures.nodes.push_back(node);
  }
}

NodeRecords load_nodes(const sqlite::Database& database) {
  NodeRecords nodes;
  sqlite::Statement rows{database, "SELECT * FROM troubled_nodes"};
  Name name;
  for (NodeRecord node; rows.read(name, node.last_user, node.last_failure, node.message, node.rounds,
                                  node.avoided_until, node.busy_since);) {
    nodes[name] = node;
  }
  return nodes;
}

}  // namespace

bool take_back_rescued_state(const Path& state_file) {
  if (time_written(state_file) || !time_written(rescue_file_of(state_file))) return false;
  for (const auto* const suffix : {"-wal", "-shm"}) std::filesystem::remove(state_file.string() + suffix);
  std::filesystem::rename(rescue_file_of(state_file), state_file);
  return true;
}

SqliteStateStore::SqliteStateStore(const Path& file)
    : file_{file},
      database_{open_state_database(file)},
      delete_job_{database_, "DELETE FROM jobs WHERE id = ?"},
      insert_job_{
          database_,
          "INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"},
      insert_hold_{database_, "INSERT INTO holds VALUES (?, ?, ?, ?, ?, ?)"},
      insert_start_{database_, "INSERT INTO starts VALUES (?, ?, ?, ?, ?, ?)"},
      insert_intervention_{database_, "INSERT INTO interventions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"},
      insert_share_{database_, "INSERT INTO shares VALUES (?, ?, ?, ?, ?, ?)"},
      insert_node_{database_, "INSERT INTO troubled_nodes VALUES (?, ?, ?, ?, ?, ?, ?)"},
      update_sequence_{database_, "UPDATE commits SET last_sequence = ?"},
      ended_runs_{database_, "ended_runs"},
      last_sequence_{database_.query_integer("SELECT last_sequence FROM commits")},
      last_run_{read_last_run()} {}

SchedulerState SqliteStateStore::load() const {
  auto records = load_jobs(database_);
  load_holds(database_, records);
  load_starts(database_, records);
  load_shares(database_, records);
  load_interventions(database_, records);
  load_fundings(database_, [&](const std::string& id) -> Funding& { return record_of(records, id).funding.edit(); });
  SchedulerState state{.nodes = load_nodes(database_),
                       .reservation_records = load_reservation_records(database_),
                       .accounts = load_accounts(database_),
                       .controls = load_controls(database_),
                       .funds = load_funds(database_),
                       .runtime_histories = load_runtime_histories(database_),
                       .tallies = load_tallies(database_),
                       .unwritten = load_unwritten(database_)};
  for (auto& [id, record] : records) state.jobs.emplace(id, std::make_shared<const JobRecord>(std::move(record)));
  return state;
}

void SqliteStateStore::require_in_place() {
  if (!database_.has_moved()) {
    // It has been moved back, so the copy would go stale.
    if (std::exchange(is_rescued_, false)) std::filesystem::remove(rescue_file_of(file_));
    return;
  }
  if (!is_rescued_) {
    const Path part = rescue_file_of(file_).string() + ".part";
    sqlite::make_private(part);
    sqlite::Database{part}.copy_from(database_);
    is_rescued_ = ::rename(part.c_str(), rescue_file_of(file_).c_str()) == 0;
  }
  throw Error{"{} has been deleted or replaced; {}", file_.string(),
              is_rescued_
                  ? fmt::format("its state is saved in {}, which a restart of lanaid takes back if the file is missing",
                                rescue_file_of(file_).filename().string())
                  : "put it back, or restore a backup"};
}

CommitSequence SqliteStateStore::commit(const StateUpdate& changes) {
  require_in_place();
  const sqlite::Transaction transaction{database_};
  for (const auto& [id, record] : changes.jobs) {
    delete_job_.run(id);
    if (record) write(id, *record);
  }
  if (changes.nodes) {
    database_.execute("DELETE FROM troubled_nodes");
    for (const auto& [name, node] : *changes.nodes) {
      insert_node_.run(name, node.last_user, node.last_failure, node.message, node.rounds, node.avoided_until,
                       node.busy_since);
    }
  }
  if (changes.reservation_records) write_reservation_records(database_, *changes.reservation_records);
  if (changes.accounts) write_accounts(database_, *changes.accounts);
  if (changes.controls) write_controls(database_, *changes.controls);
  if (!changes.funds.empty()) write_funds(database_, changes.funds);
  if (!changes.runtime_histories.empty()) write_runtime_histories(database_, changes.runtime_histories);
  if (!changes.tallies.empty()) write_tallies(database_, changes.tallies);
  if (changes.lines_written) database_.execute("DELETE FROM unwritten_lines");
  if (!changes.lines.empty()) write_unwritten(database_, changes.lines);
  for (const auto& audit_record : changes.audit_records) write_audit_record(database_, audit_record);
  if (!changes.audit_records.empty())
    sqlite::Statement{database_, "DELETE FROM deeds WHERE number <= min(?, (SELECT min(number) FROM deeds) + 1000)"}
        .run(released_audit_record_.load());
  if (!changes.runs.empty()) {
    // A backlog goes a part at a time.
    sqlite::Statement{database_,
                      "DELETE FROM ended_runs WHERE number <= min(?, (SELECT min(number) FROM ended_runs) + ?)"}
        .run(released_run_.load(), std::ssize(changes.runs) + 1000);
  }
  for (const auto& run : changes.runs) ended_runs_.add(run);
  const auto last_run = changes.runs.empty() ? last_run_ : read_last_run();
  update_sequence_.run(last_sequence_ + 1);
  transaction.commit();
  last_run_ = last_run;
  return ++last_sequence_;
}

std::int64_t SqliteStateStore::read_last_run() const { return database_.last_number_in("ended_runs"); }

void SqliteStateStore::write(const std::string& id, const JobRecord& record) {
  const auto& failures = record.failures;
  const auto& priority = record.system_priority;
  const auto chosen = record.chosen_qos.value_or(ChosenQos{});
  insert_job_.run(id, record.created, record.defer_count, record.last_counted, record.released, record.admitted_as,
                  record.forgone_qos, record.pause.past, record.pause.since, record.missing_since, failures.count,
                  failures.races, failures.last, failures.message,
                  record.reservation ? std::optional{record.reservation->start} : std::nullopt,
                  priority ? std::optional{priority->value} : std::nullopt, priority && priority->relative,
                  record.bypasses, record.has_claim, record.suspension.past, record.suspension.since,
                  record.overusing_since, record.node_down_since, chosen.qos, chosen.granted, record.unwatched);
  if (const auto& each = record.intervention) {
    insert_intervention_.run(id, each->act, each->cause, each->at, each->subject, each->limit, each->measured,
                             each->rule.setting, each->rule.file, std::int64_t{each->rule.line}, each->start_count,
                             each->progress, each->failures, each->refusal);
  }
  if (*record.funding != Funding{}) write_funding(database_, id, *record.funding);
  write_hold(id, "user", record.user_hold);
  write_hold(id, "system", record.system_hold);
  write_hold(id, "batch", record.batch_hold);
  if (const auto& deferral = record.deferral) {
    insert_hold_.run(id, "defer", deferral->since, deferral->until, "", to_string(deferral->reason));
  }
  if (const auto& start = record.start) {
    insert_start_.run(id, start->at, start->start_count_before, start->backfilled, start->confirmed,
                      start->first_missed);
    write_shares(id, "start", start->allocation);
  }
  if (record.reservation) write_shares(id, "reservation", record.reservation->allocation);
  std::int64_t position = 0;
  for (const auto node : failures.nodes) insert_share_.run(id, "failure", position++, node, "", Amount{0});
}

void SqliteStateStore::write_hold(const std::string& id, std::string_view kind, const std::optional<Hold>& hold) {
  if (!hold) return;
  insert_hold_.run(id, kind, hold->since, std::optional<Instant>{}, hold->by,
                   hold->reason ? to_string(*hold->reason) : "");
}

void SqliteStateStore::write_shares(const std::string& id, std::string_view role, const Allocation& allocation) {
  std::int64_t position = 0;
  for (const auto& share : allocation) {
    for (const auto& [resource, amount] : share.resources)
      insert_share_.run(id, role, position++, share.node, resource, amount);
  }
}

}  // namespace lanai

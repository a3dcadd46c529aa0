#include "storage/state/sqlite_state_store.hpp"

#include "base/error.hpp"
#include "storage/run_table.hpp"
#include "storage/state/control_tables.hpp"
#include "storage/state/fund_tables.hpp"
#include "storage/state/job_tables.hpp"
#include "storage/state/reservation_tables.hpp"
#include "storage/state/runtime_tables.hpp"
#include "storage/state/schema.hpp"
#include "storage/state/usage_tables.hpp"

namespace lanai {

namespace {

constexpr std::string_view set_sequences = "UPDATE commits SET last_sequence = ?, shared_sequence = ?, shared_term = ?";

}  // namespace

// Every statement that writes a record is prepared here, so a field without a column is found when the store opens.
struct SqliteStateStore::Tables {
  const sqlite::Database& database;
  JobTables jobs{database};
  ControlTables controls{database};
  ReservationTables reservations{database};
  UsageTables usage{database};
  FundTables funds{database};
  RuntimeTables runtimes{database};
  sqlite::RecordWriter<RunRecord> ended_runs{database, run_table("ended_runs")};
  sqlite::Statement delete_released_runs{
      database, "DELETE FROM ended_runs WHERE number <= min(?, (SELECT min(number) FROM ended_runs) + ?)"};
  sqlite::Statement update_sequence{database, set_sequences};

  explicit Tables(const sqlite::Database& opened) : database{opened} {}
};

bool recover_rescued_state(const Path& state_file) {
  if (modification_time(state_file) || !modification_time(rescue_file_of(state_file))) return false;
  for (const auto* const suffix : {"-wal", "-shm"}) std::filesystem::remove(state_file.string() + suffix);
  std::filesystem::rename(rescue_file_of(state_file), state_file);
  return true;
}

SqliteStateStore::SqliteStateStore(const Path& file)
    : file_{file},
      database_{open_state_database(file)},
      tables_{std::make_unique<Tables>(database_)},
      last_sequence_{database_.query_integer("SELECT last_sequence FROM commits")},
      shared_{shared_position_of(database_)},
      last_run_{database_.last_number_in("ended_runs")} {}

SqliteStateStore::~SqliteStateStore() = default;

SchedulerState SqliteStateStore::load() const {
  const auto& tables = *tables_;
  SchedulerState state{.nodes = tables.controls.load_nodes(),
                       .reservation_records = tables.reservations.load(),
                       .accounts = tables.usage.load_accounts(),
                       .controls = tables.controls.load_controls(),
                       .funds = tables.funds.load(),
                       .runtime_histories = tables.runtimes.load(),
                       .job_statistics = tables.usage.load_statistics(),
                       .unwritten_lines = tables.usage.load_unwritten_lines(),
                       .power = tables.controls.load_power(),
                       .leader_notes = tables.controls.load_leader_notes(),
                       .wait_model = tables.runtimes.load_wait_model()};
  for (auto& [id, record] : tables.jobs.load())
    state.jobs.insert({id, std::make_shared<const JobRecord>(std::move(record))});
  return state;
}

void SqliteStateStore::require_in_place() {
  if (!database_.has_moved()) {
    // If the file has been moved back into place, the rescue copy would go stale.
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

void SqliteStateStore::offer_as_origin(LogPosition position) {
  sqlite::Statement{database_, "UPDATE commits SET last_sequence = ?, offered_term = ?"}.run(position.sequence,
                                                                                             position.term);
  last_sequence_ = position.sequence;
}

LogPosition SqliteStateStore::offered_position() const {
  return {last_sequence_, database_.query_integer("SELECT offered_term FROM commits")};
}

void SqliteStateStore::set_shared_position(LogPosition position) {
  tables_->update_sequence.run(position.sequence, position.sequence, position.term);
  last_sequence_ = position.sequence;
  shared_ = position;
}

void SqliteStateStore::replace_with(std::string_view image, LogPosition position) {
  require_in_place();
  const auto replacement = open_state_image(image);
  sqlite::Statement{replacement, set_sequences}.run(position.sequence, position.sequence, position.term);
  if (last_sequence_ > 0 && file_ != sqlite::in_memory) {
    const Path kept = file_.string() + ".replaced";
    sqlite::make_private(kept);
    sqlite::Database{kept}.copy_from(database_);
  }
  database_.copy_from(replacement);
  tables_ = std::make_unique<Tables>(database_);
  last_sequence_ = position.sequence;
  shared_ = position;
  last_run_ = database_.last_number_in("ended_runs");
  released_run_ = released_audit_record_ = 0;
}

CommitSequence SqliteStateStore::commit(const StateUpdate& update) { return write(update, shared_); }

CommitSequence SqliteStateStore::commit_shared(const StateUpdate& update, std::int64_t term) {
  return write(update, {last_sequence_ + 1, term});
}

CommitSequence SqliteStateStore::write(const StateUpdate& update, LogPosition shared) {
  require_in_place();
  auto& tables = *tables_;
  const sqlite::Transaction transaction{database_};
  for (const auto& [id, record] : update.jobs) tables.jobs.write(id, record.get());
  if (update.nodes) tables.controls.write_nodes(*update.nodes);
  if (update.power) tables.controls.write_power(*update.power);
  if (update.leader_notes) tables.controls.write_leader_notes(*update.leader_notes);
  if (update.reservation_records) tables.reservations.write(*update.reservation_records);
  if (update.accounts) tables.usage.write_accounts(*update.accounts);
  if (update.controls) tables.controls.write_controls(*update.controls);
  tables.funds.write(update.funds);
  tables.runtimes.write(update.runtime_histories);
  if (update.wait_model) tables.runtimes.write(*update.wait_model);
  tables.usage.write_statistics(update.job_statistics);
  if (update.lines_written) tables.usage.clear_unwritten_lines();
  tables.usage.add_unwritten_lines(update.lines);
  if (!update.audit_records.empty()) tables.controls.write_audit_records(update.audit_records, released_audit_record_);
  auto last_run = last_run_;
  if (!update.runs.empty()) {
    // Delete at most 1000 more runs than are added, so that a backlog does not make one commit slow.
    tables.delete_released_runs.run(released_run_.load(), std::ssize(update.runs) + 1000);
    for (const auto& run : update.runs) tables.ended_runs.write(run, sqlite::next_number);
    last_run = database_.last_inserted_number();
  }
  tables.update_sequence.run(last_sequence_ + 1, shared.sequence, shared.term);
  transaction.commit();
  shared_ = shared;
  last_run_ = last_run;
  return ++last_sequence_;
}

}  // namespace lanai

#include "storage/backup/backup.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/size.hpp"
#include "storage/history/event_recorder.hpp"
#include "storage/history/schema.hpp"
#include "storage/state/schema.hpp"
#include "storage/state/sqlite_state_store.hpp"

namespace lanai::history {
namespace {

namespace fs = std::filesystem;

void make_private_folder(const Path& folder) {
  std::error_code fault;
  if (fs::create_directories(folder, fault)) fs::permissions(folder, fs::perms::owner_all, fault);
  if (fault) throw Error{"cannot make {}: {}", folder.string(), fault.message()};
}

// The copy has its name only when it is whole and sound.
void copy_database(const Path& from, const Path& to) {
  const Path part = to.string() + ".part";
  if (!open_file(part, O_WRONLY | O_CREAT | O_EXCL, 0600))
    throw Error{"cannot make {}: {}", part.string(), errno_text()};
  try {
    const sqlite::Database copy{part};
    copy.copy_from(sqlite::Database{from, sqlite::Database::Use::read});
    copy.execute("PRAGMA journal_mode = DELETE");
    if (const auto finding = copy.find_damage(); !finding.empty())
      throw Error{"{} is damaged: {}", from.string(), finding};
    if (copy.query_integer("SELECT count(*) FROM sqlite_schema") == 0) throw Error{"{} is empty", from.string()};
  } catch (const Error&) {
    fs::remove(part);
    throw;
  }
  fs::rename(part, to);
  ::fsync(open_file(to.parent_path(), O_RDONLY | O_DIRECTORY).get());
}

std::array<Path, 3> parts_of(const Path& file) { return {file, file.string() + "-wal", file.string() + "-shm"}; }

void drop_unless(const Path& file, const auto& open) {
  try {
    open();
  } catch (const Error&) {
    for (const auto& part : parts_of(file)) fs::remove(part);
  }
}

// Opening them upgrades them. The history also gets the runs and deeds that were on their way to it.
void bring_up_to_date(const Path& folder) {
  const SqliteStateStore store{state_file_in(folder)};
  std::ignore = store.load();
  if (!time_written(file_in(folder))) return;
  const sqlite::Database state{state_file_in(folder)};
  const auto database = open_for_writing(file_in(folder));
  const sqlite::Transaction transaction{database};
  EventRecorder event_recorder{database, state};
  event_recorder.copy_audit_records();
  event_recorder.copy_runs(store.last_run());
  database.execute("DELETE FROM letters");  // they have been sent since, or are stale
  transaction.commit();
}

// A full disk would stop all starts. The backup lies there as a copy and in a journal, beside a copy of the present.
void require_room(const Path& backup, const Path& state_folder) {
  const auto size_in = [](const Path& folder) {
    std::uintmax_t bytes = 0;
    for (const auto& file : {state_file_in(folder), file_in(folder)})
      bytes += fs::exists(file) ? fs::file_size(file) : 0;
    return static_cast<std::int64_t>(bytes);
  };
  const auto needed = (3 * size_in(backup)) + size_in(state_folder);
  if (const auto free = static_cast<std::int64_t>(fs::space(state_folder).available); free < needed)
    throw Error{"nothing is changed: it takes {} in {}, where {} is free", format_size(needed), state_folder.string(),
                format_size(free)};
}

// The number of the last of the state's deeds that the history has. A state that was made anew numbers them anew.
std::int64_t last_shared_audit_record(const sqlite::Database& history, const sqlite::Database& state) {
  const auto number = mark(history, audit_records_mark);
  AuditRecord audit_record;
  sqlite::Statement its{state, "SELECT at, user, what FROM deeds WHERE number = ?"};
  its.bind(number);
  if (!its.read_one(audit_record.at, audit_record.user, audit_record.what)) return 0;
  sqlite::Statement same{history, "SELECT 1 FROM events WHERE at = ? AND user = ? AND text = ?"};
  same.bind(audit_record.at, audit_record.user, audit_record.what);
  const bool is_pruned = history.query_integer("SELECT min(at) FROM events") > to_epoch(audit_record.at);
  std::int64_t one = 0;
  return is_pruned || same.read_one(one) ? number : 0;
}

// What has been told to others, or is still to be, cannot be taken back.
void carry_over(const Path& present, const sqlite::Database& staged) {
  set_mark(staged, runs_mark, mark(open_for_writing(present), runs_mark));
  sqlite::Statement{staged, "ATTACH ? AS present"}.run(present.string());
  staged.execute(
      "DELETE FROM episodes WHERE EXISTS (SELECT 1 FROM present.episodes);"
      "INSERT INTO episodes SELECT * FROM present.episodes; INSERT INTO letters SELECT * FROM present.letters;"
      "DETACH present");
}

JobRecord restored_record(JobRecord saved, const JobRecord& present) {
  saved.start = present.start;
  saved.failures = present.failures;
  saved.reservation = present.reservation;
  saved.missing_since = present.missing_since;
  saved.has_claim = present.has_claim;
  saved.intervention = present.intervention;
  saved.suspension = present.suspension;
  saved.overusing_since = present.overusing_since;
  saved.node_down_since = present.node_down_since;
  saved.funding = present.funding;
  saved.unwatched = present.unwatched;
  return saved;
}

AccountChanges restored_usage(const Accounts& present, const Accounts& saved) {
  // Jobs that run already are charged from the backup's time on.
  AccountChanges changes{.until = present.until, .last_end = std::max(present.last_end, saved.until)};
  for (const auto& [who, slices] : present.usage) {
    for (const auto& slice : slices) changes.slices.emplace_back(who, UsageSlice{.begin = slice.begin});
  }
  for (const auto& [who, slices] : saved.usage) {
    for (const auto& slice : slices) changes.slices.emplace_back(who, slice);
  }
  return changes;
}

}  // namespace

// The state comes first: a run that leaves it meanwhile is in the history by then.
void back_up(const Path& state_folder, const Path& target) {
  const auto state = state_file_in(state_folder);
  if (!time_written(state)) throw Error{"there is no {}; is MAUIHOMEDIR the scheduler's home?", state.string()};
  make_private_folder(target);
  if (!fs::is_empty(target)) throw Error{"{} is not empty; a backup needs a folder of its own", target.string()};
  const auto unfinished = target / "unfinished.db";
  copy_database(state, unfinished);
  if (time_written(file_in(state_folder))) copy_database(file_in(state_folder), file_in(target));
  fs::rename(unfinished, state_file_in(target));
}

StagedBackup::StagedBackup(const Path& backup, const Path& state_folder)
    : lock_{open_file(state_folder, O_RDONLY | O_DIRECTORY)}, folder_{staged_in(state_folder)} {
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Error{"nothing is changed, as another restore is under way in {}", state_folder.string()};
  if (!time_written(state_file_in(backup)))
    throw Error{"{} is not a whole backup, as it has no lanai.db", backup.string()};
  fs::remove_all(folder_);
  require_room(backup, state_folder);
  try {
    back_up(backup, folder_);
    bring_up_to_date(folder_);
  } catch (const Error& error) {
    fs::remove_all(folder_);
    throw Error{"nothing is changed, as the backup cannot be used: {}", error.what()};
  }
}

StagedBackup::~StagedBackup() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::optional<Path> keep_present(const Path& state_folder, Instant now) {
  std::optional<Path> folder;
  for (const auto& file : {state_file_in(state_folder), file_in(state_folder)}) {
    if (!time_written(file)) continue;
    for (; !folder; now += Seconds{1}) {
      if (auto name = state_folder / fmt::format("before-restore-{}", to_epoch(now)); !fs::exists(name)) folder = name;
    }
    make_private_folder(*folder);
    try {
      copy_database(file, *folder / file.filename());
    } catch (const Error&) {
      for (const auto& part : parts_of(file)) {
        if (fs::exists(part)) fs::copy_file(part, *folder / part.filename());
      }
    }
  }
  return folder;
}

StateUpdate restoration(const SchedulerState& present, const SchedulerState& saved) {
  StateUpdate changes{.reservation_records = saved.reservation_records,
                      .accounts = restored_usage(present.accounts, saved.accounts)};
  for (const auto& [id, record] : present.jobs)
    changes.put(id, restored_record(saved.draft(id, record->created), *record));
  for (const auto& [id, record] : saved.jobs) {
    if (!present.jobs.contains(id)) changes.put(id, restored_record(*record, {}));
  }
  for (const auto& [who, tally] : present.tallies) changes.tallies[who] = {};
  for (const auto& [who, tally] : saved.tallies) changes.tallies[who] = tally;
  auto& controls = changes.controls.emplace(present.controls);
  controls.counted_since = saved.controls.counted_since;
  controls.took_over = std::max(controls.took_over, saved.controls.took_over);
  return changes;
}

void restore_state(const Path& state_folder, AuditRecord audit_record) {
  const auto file = state_file_in(state_folder);
  drop_unless(file, [&] { std::ignore = SqliteStateStore{file}.load(); });
  SqliteStateStore store{file};
  const SqliteStateStore saved{state_file_in(staged_in(state_folder))};
  store.continue_after(saved.last_sequence());
  auto changes = restoration(store.load(), saved.load());
  changes.audit_records.push_back(std::move(audit_record));
  store.commit(changes);
}

void restore_history(const Path& state_folder) {
  if (!time_written(file_in(staged_in(state_folder)))) return;
  const auto staged = open_for_writing(file_in(staged_in(state_folder)));
  set_mark(
      staged, audit_records_mark,
      last_shared_audit_record(staged, sqlite::Database{state_file_in(state_folder), sqlite::Database::Use::read}));
  set_mark(staged, runs_mark, 0);
  const auto file = file_in(state_folder);
  drop_unless(file, [&] { carry_over(file, staged); });
  open_for_writing(file).copy_from(staged);
}

}  // namespace lanai::history

#include "storage/state/usage_tables.hpp"

#include "base/error.hpp"

namespace lanai {
namespace {

// In the order of the table's columns.
auto with_columns(auto& run, const auto& use) {
  auto& who = run.credentials;
  return use(who.user, who.group, who.account, who.queue, who.qos, run.asked_qos, run.submitted, run.started,
             run.walltime, run.procs, run.memory, run.equivalents, run.speed, run.suspended, run.used.cpu_time,
             run.used.memory, run.used.swap, run.missing_since, run.counted_until, run.start_is_estimated);
}

auto with_note_columns(auto& notes, const auto& use) {
  return use(notes.hosts, notes.nodes_asked, notes.procs_asked, notes.procs_per_node, notes.disk, notes.swap,
             notes.arch, notes.opsys, notes.features, notes.flags, notes.partition, notes.reservation,
             notes.earliest_start, notes.credit, notes.bypasses, notes.name_hash, notes.suggested);
}

auto with_tally_columns(auto& tally, const auto& use) {
  return use(tally.jobs, tally.successes, tally.requested, tally.dedicated, tally.used, tally.wait, tally.longest_wait,
             tally.expansion, tally.largest_expansion, tally.accuracy, tally.bypasses, tally.most_bypasses);
}

Credential stored_credential(std::string_view word, Name name) {
  const auto kind = credential_kind_named(word);
  if (!kind) throw Error{"the state database is damaged: the usage of {} {}", word, name.view()};
  return {*kind, name};
}

void write_runs(const sqlite::Database& database, const AccountChanges& changes) {
  sqlite::Statement put_run{
      database, "REPLACE INTO runs VALUES (?, ?,  ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"};
  sqlite::Statement put_notes{database,
                              "REPLACE INTO run_notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"};
  sqlite::Statement delete_run{database, "DELETE FROM runs WHERE job = ?"};
  sqlite::Statement delete_notes{database, "DELETE FROM run_notes WHERE job = ?"};
  for (const auto& change : changes.runs) {
    if (const auto& run = change.second) {
      with_columns(*run, [&](const auto&... columns) { put_run.run(change.first, columns...); });
      with_note_columns(*run->notes, [&](const auto&... columns) { put_notes.run(change.first, columns...); });
    } else {
      delete_run.run(change.first);
      delete_notes.run(change.first);
    }
  }
}

}  // namespace

Accounts load_accounts(const sqlite::Database& database) {
  Accounts accounts;
  sqlite::Statement{database, "SELECT * FROM accounts"}.read(accounts.until, accounts.last_end);
  sqlite::Statement slices{database, "SELECT * FROM usage ORDER BY kind, name, since"};
  std::string word;
  Name name;
  for (UsageSlice slice; slices.read(word, name, slice.begin, slice.end, slice.amount);) {
    if (slice.end <= slice.begin) throw Error{"the state database is damaged: the usage of {} {}", word, name.view()};
    accounts.usage[stored_credential(word, name)].push_back(slice);
  }
  sqlite::Statement runs{database, "SELECT * FROM runs"};
  std::string id;
  for (Run run; with_columns(run, [&](auto&... columns) { return runs.read(id, columns...); });)
    accounts.runs.emplace(id, run);
  sqlite::Statement rows{database, "SELECT * FROM run_notes WHERE job IN (SELECT job FROM runs)"};
  for (RunNotes notes; with_note_columns(notes, [&](auto&... columns) { return rows.read(id, columns...); });)
    accounts.runs.at(id).notes.edit() = notes;
  return accounts;
}

void write_accounts(const sqlite::Database& database, const AccountChanges& changes) {
  sqlite::Statement{database, "UPDATE accounts SET charged_until = ?, last_end = ?"}.run(changes.until,
                                                                                         changes.last_end);
  sqlite::Statement put_slice{database, "REPLACE INTO usage VALUES (?, ?, ?, ?, ?)"};
  sqlite::Statement delete_slice{database, "DELETE FROM usage WHERE kind = ? AND name = ? AND since = ?"};
  for (const auto& [who, slice] : changes.slices) {
    const auto kind = to_string(who.kind);
    slice.amount != 0 ? put_slice.run(kind, who.name, slice.begin, slice.end, slice.amount)
                      : delete_slice.run(kind, who.name, slice.begin);
  }
  if (!changes.runs.empty()) write_runs(database, changes);
}

JobStatisticsByCredential load_tallies(const sqlite::Database& database) {
  JobStatisticsByCredential tallies;
  sqlite::Statement rows{database, "SELECT * FROM tallies"};
  std::string word;
  Name name;
  for (JobStatistics tally;
       with_tally_columns(tally, [&](auto&... columns) { return rows.read(word, name, columns...); });)
    tallies.emplace(stored_credential(word, name), tally);
  return tallies;
}

void write_tallies(const sqlite::Database& database, const JobStatisticsByCredential& tallies) {
  sqlite::Statement put{database, "REPLACE INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"};
  sqlite::Statement remove{database, "DELETE FROM tallies WHERE kind = ? AND name = ?"};
  for (const auto& entry : tallies) {
    const auto who = entry.first;
    if (entry.second.jobs == 0) {
      remove.run(to_string(who.kind), who.name);
    } else {
      with_tally_columns(entry.second,
                         [&](const auto&... columns) { put.run(to_string(who.kind), who.name, columns...); });
    }
  }
}

std::vector<StatisticsLine> load_unwritten(const sqlite::Database& database) {
  std::vector<StatisticsLine> lines;
  sqlite::Statement rows{database, "SELECT made, line FROM unwritten_lines ORDER BY number"};
  for (StatisticsLine line; rows.read(line.made, line.text);) lines.push_back(line);
  return lines;
}

void write_unwritten(const sqlite::Database& database, const std::vector<StatisticsLine>& lines) {
  sqlite::Statement put{database, "INSERT INTO unwritten_lines VALUES (NULL, ?, ?)"};
  for (const auto& line : lines) put.run(line.made, line.text);
}

}  // namespace lanai

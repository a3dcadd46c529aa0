#include "store/account_store.hpp"

#include "base/error.hpp"

namespace lanai {
namespace {

// In the order of the table's columns.
auto with_columns(auto& run, const auto& use) {
  auto& [user, group, account, queue, qos] = run.credentials;
  return use(user, group, account, queue, qos, run.asked_qos, run.submitted, run.started, run.walltime, run.procs,
             run.memory, run.equivalents, run.speed, run.suspended, run.used.cpu_time, run.used.memory, run.used.swap);
}

}  // namespace

Accounts load_accounts(const sqlite::Database& database) {
  Accounts accounts;
  sqlite::Statement{database, "SELECT * FROM accounts"}.read(accounts.until, accounts.last_end);
  sqlite::Statement slices{database, "SELECT * FROM usage ORDER BY kind, name, since"};
  std::string word;
  Name name;
  for (UsageSlice slice; slices.read(word, name, slice.begin, slice.end, slice.amount);) {
    const auto* const kind = std::ranges::find(credential_words, word);
    if (kind == credential_words.end() || slice.end <= slice.begin)
      throw Error{"the state database is damaged: the usage of {} {}", word, name.view()};
    accounts.usage[{static_cast<CredentialKind>(kind - credential_words.begin()), name}].push_back(slice);
  }
  sqlite::Statement runs{database, "SELECT * FROM runs"};
  std::string id;
  for (Run run; with_columns(run, [&](auto&... columns) { return runs.read(id, columns...); });)
    accounts.runs.emplace(id, run);
  return accounts;
}

void write_accounts(const sqlite::Database& database, const AccountChanges& changes) {
  sqlite::Statement{database, "UPDATE accounts SET charged_until = ?, last_end = ?"}.run(changes.until,
                                                                                         changes.last_end);
  sqlite::Statement put_slice{database, "REPLACE INTO usage VALUES (?, ?, ?, ?, ?)"};
  sqlite::Statement delete_slice{database, "DELETE FROM usage WHERE kind = ? AND name = ? AND since = ?"};
  for (const auto& [who, slice] : changes.slices) {
    const auto kind = credential_words.at(static_cast<std::size_t>(who.kind));
    slice.amount != 0 ? put_slice.run(kind, who.name, slice.begin, slice.end, slice.amount)
                      : delete_slice.run(kind, who.name, slice.begin);
  }
  sqlite::Statement put_run{database,
                            "REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"};
  sqlite::Statement delete_run{database, "DELETE FROM runs WHERE job = ?"};
  for (const auto& change : changes.runs) {
    if (const auto& run = change.second) {
      with_columns(*run, [&](const auto&... columns) { put_run.run(change.first, columns...); });
    } else {
      delete_run.run(change.first);
    }
  }
}

}  // namespace lanai

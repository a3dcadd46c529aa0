// Usage and runs on disk. These are parts of a LedgerStore's load and commit.
#pragma once

#include "model/accounts.hpp"
#include "model/statistics.hpp"
#include "store/sqlite.hpp"

namespace lanai {

Accounts load_accounts(const sqlite::Database& database);
void write_accounts(const sqlite::Database& database, const AccountChanges& changes);

Tallies load_tallies(const sqlite::Database& database);
void write_tallies(const sqlite::Database& database, const Tallies& tallies);

std::vector<StatisticsLine> load_unwritten(const sqlite::Database& database);
void write_unwritten(const sqlite::Database& database, const std::vector<StatisticsLine>& lines);

}  // namespace lanai

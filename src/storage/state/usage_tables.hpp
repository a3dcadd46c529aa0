// Usage and runs on disk. These are parts of a SqliteStateStore's load and commit.
#pragma once

#include "model/statistics.hpp"
#include "model/usage_accounts.hpp"
#include "storage/sqlite.hpp"

namespace lanai {

Accounts load_accounts(const sqlite::Database& database);
void write_accounts(const sqlite::Database& database, const AccountChanges& changes);

JobStatisticsByCredential load_tallies(const sqlite::Database& database);
void write_tallies(const sqlite::Database& database, const JobStatisticsByCredential& tallies);

std::vector<StatisticsLine> load_unwritten(const sqlite::Database& database);
void write_unwritten(const sqlite::Database& database, const std::vector<StatisticsLine>& lines);

}  // namespace lanai

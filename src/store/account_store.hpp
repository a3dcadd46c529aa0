// Usage and runs on disk. These are parts of a LedgerStore's load and commit.
#pragma once

#include "model/accounts.hpp"
#include "store/sqlite.hpp"

namespace lanai {

Accounts load_accounts(const sqlite::Database& database);
void write_accounts(const sqlite::Database& database, const AccountChanges& changes);

}  // namespace lanai

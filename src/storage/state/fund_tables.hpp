// Loads and writes the Funds in lanai.db, for SqliteStateStore: the liens (funds that the allocation manager has set
// aside for jobs), and the charges and releases that it has not yet acknowledged.
#pragma once

#include "model/funds.hpp"
#include "storage/record_table.hpp"

namespace lanai {

// Keeps its statements prepared. All methods throw Error.
class FundTables {
 public:
  explicit FundTables(const sqlite::Database& database);

  [[nodiscard]] Funds load() const;
  void write(const FundChanges& changes);

 private:
  const sqlite::Database& database_;
  sqlite::RecordWriter<Lien> liens_;
  sqlite::RecordWriter<PendingTransaction> transactions_;
  sqlite::Statement delete_lien_;
  sqlite::Statement delete_transaction_;
};

}  // namespace lanai

// The Ledger on disk.
#pragma once

#include "model/ledger.hpp"
#include "store/sqlite.hpp"

namespace lanai {

// All of these throw Error.
class LedgerStore {
 public:
  explicit LedgerStore(const Path& file);

  [[nodiscard]] Ledger load() const;
  // All of the changes or none. When it returns, they are on the disk.
  void commit(const LedgerChanges& changes);

 private:
  void write(const std::string& id, const JobRecord& record);
  void write_hold(const std::string& id, std::string_view kind, const std::optional<Hold>& hold);
  void write_shares(const std::string& id, std::string_view role, const Allocation& allocation);

  sqlite::Database database_;
  sqlite::Statement delete_job_;
  sqlite::Statement insert_job_;
  sqlite::Statement insert_hold_;
  sqlite::Statement insert_start_;
  sqlite::Statement insert_intervention_;
  sqlite::Statement insert_share_;
  sqlite::Statement insert_node_;
};

}  // namespace lanai

#include "store/sqlite.hpp"

#include <sqlite3.h>

#include "base/error.hpp"

namespace lanai::sqlite {
namespace {

// A reader, such as a backup, can hold a lock for a moment.
constexpr int busy_milliseconds = 2000;

Error error_of(sqlite3* database) {
  return Error{"{}: {}", sqlite3_db_filename(database, "main"), sqlite3_errmsg(database)};
}

}  // namespace

Database::Database(const Path& file) : handle_{nullptr, sqlite3_close_v2} {
  sqlite3* opened = nullptr;
  const int result = sqlite3_open(file.c_str(), &opened);
  handle_.reset(opened);
  if (result != SQLITE_OK) throw Error{"{}: {}", file.string(), sqlite3_errstr(result)};
  sqlite3_busy_timeout(opened, busy_milliseconds);
}

void Database::execute(const std::string& statements) const {
  if (sqlite3_exec(handle(), statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) throw error_of(handle());
}

std::int64_t Database::query_integer(std::string_view statement) const {
  std::int64_t number = 0;
  Statement{*this, statement}.read(number);
  return number;
}

Statement::Statement(const Database& database, std::string_view text) : handle_{nullptr, sqlite3_finalize} {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(database.handle(), text.data(), static_cast<int>(text.size()), &prepared, nullptr) !=
      SQLITE_OK) {
    throw error_of(database.handle());
  }
  handle_.reset(prepared);
}

bool Statement::next_row() {
  if (sqlite3_step(handle_.get()) == SQLITE_ROW) return true;
  if (sqlite3_reset(handle_.get()) != SQLITE_OK) throw error_of(sqlite3_db_handle(handle_.get()));
  return false;
}

bool Statement::is_null(int column) const { return sqlite3_column_type(handle_.get(), column) == SQLITE_NULL; }

void Statement::bind_null(int place) { sqlite3_bind_null(handle_.get(), place); }

void Statement::bind(int place, std::int64_t number) { sqlite3_bind_int64(handle_.get(), place, number); }

void Statement::bind_real(int place, double number) { sqlite3_bind_double(handle_.get(), place, number); }

void Statement::get(int column, double& number) const { number = sqlite3_column_double(handle_.get(), column); }

// Not copied: run() uses it before it returns.
void Statement::bind(int place, std::string_view text) {
  sqlite3_bind_text64(handle_.get(), place, text.empty() ? "" : text.data(), text.size(), nullptr, SQLITE_UTF8);
}

std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle_.get(), column); }

std::string_view Statement::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

Transaction::Transaction(const Database& database) : database_{database} { database_.execute("BEGIN IMMEDIATE"); }

Transaction::~Transaction() {
  if (sqlite3_get_autocommit(database_.handle()) == 0) {
    sqlite3_exec(database_.handle(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void Transaction::commit() const { database_.execute("COMMIT"); }

}  // namespace lanai::sqlite

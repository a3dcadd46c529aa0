// A thin layer over SQLite for the state and history databases: handles that close themselves, statements that bind
// and read Lanai's value types, transactions, and the upgrade of a file's format. Failures throw Error, naming the
// file.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/name.hpp"
#include "base/os/file.hpp"
#include "base/time.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace lanai::sqlite {

// One connection to a database file.
class Database {
 public:
  enum class Use : bool { write, read };  // `write` creates the file if it is missing

  explicit Database(const Path& file, Use use = Use::write);

  void execute(const std::string& statements) const;
  // The first column of the first row, or 0 if that is NULL or there is no row.
  [[nodiscard]] std::int64_t query_integer(std::string_view statement) const;
  // The highest number that the table's AUTOINCREMENT key has ever had, or 0.
  [[nodiscard]] std::int64_t last_number_in(std::string_view table) const;
  // Checks the structure of the whole file. Returns the first fault found, or an empty string.
  [[nodiscard]] std::string find_damage() const;
  // Makes this connection's statements fail once the deadline has passed.
  void give_up_at(SteadyTime deadline);
  // Replaces this database's contents with a consistent copy of `other`. Other connections to either may stay open.
  void copy_from(const Database& other) const;
  // Rolls back the open transaction, if there is one.
  void roll_back() const;
  // Whether the file has been deleted or replaced since it was opened.
  [[nodiscard]] bool has_moved() const;
  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<SteadyTime> deadline_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

class Statement {
 public:
  Statement(const Database& database, std::string_view text);

  // The values of its parameters.
  template <typename... Values>
  void bind(const Values&... values) {
    reset();
    [[maybe_unused]] int place = 0;
    (bind_at(++place, values), ...);
  }

  // Those from the one at `first` on, counting from 1.
  void bind_from(int first, std::span<const std::optional<double>> values);

  template <typename... Values>
  void run(const Values&... values) {
    bind(values...);
    next_row();
  }

  // Reads the next row's columns into `values`; false when there is none.
  template <typename... Values>
  bool read(Values&... values) {
    if (!next_row()) return false;
    [[maybe_unused]] int column = 0;
    (get(column++, values), ...);
    return true;
  }
  // The same for a statement of which one row is wanted, after which it can be given new values.
  template <typename... Values>
  bool read_one(Values&... values) {
    const bool has_row = read(values...);
    reset();
    return has_row;
  }
  // More columns of the row that was read, from the one at `first` on, counting from 0.
  void get_from(int first, std::span<std::optional<double>> values) const;

 private:
  void reset();
  bool next_row();
  [[nodiscard]] bool is_null(int column) const;

  void bind_null(int place);
  void bind_at(int place, std::int64_t number);
  void bind_real(int place, double number);
  void bind_at(int place, std::floating_point auto number) { bind_real(place, number); }
  template <typename Enum>
    requires std::is_enum_v<Enum>
  void bind_at(int place, Enum member) {
    bind_at(place, static_cast<std::int64_t>(member));
  }
  void bind_at(int place, std::string_view text);
  void bind_at(int place, Name name) { bind_at(place, name.view()); }
  void bind_at(int place, Instant instant) { bind_at(place, to_epoch(instant)); }
  void bind_at(int place, Seconds duration) { bind_at(place, duration.count()); }
  template <typename Value>
  void bind_at(int place, const std::optional<Value>& value) {
    value ? bind_at(place, *value) : bind_null(place);
  }

  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::string_view text(int column) const;
  void get(int column, std::int64_t& number) const { number = integer(column); }
  void get(int column, double& number) const;
  template <typename Enum>
    requires std::is_enum_v<Enum>
  void get(int column, Enum& member) const {
    member = static_cast<Enum>(integer(column));
  }
  void get(int column, bool& flag) const { flag = integer(column) != 0; }
  void get(int column, std::string& value) const { value = text(column); }
  void get(int column, Name& name) const { name = Name{text(column)}; }
  void get(int column, Instant& instant) const { instant = from_epoch(integer(column)); }
  void get(int column, Seconds& duration) const { duration = Seconds{integer(column)}; }
  template <typename Value>
  void get(int column, std::optional<Value>& value) const {
    is_null(column) ? value.reset() : get(column, value.emplace());
  }

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

// Creates the file if it is missing, and removes all access by others than its owner from it and from its -wal and
// -shm files. SQLite gives new -wal and -shm files the mode of the main file.
void make_private(const Path& file);

// A kind of database, with the SQL that creates and upgrades it. PRAGMA user_version holds a file's format version.
struct Format {
  std::string_view noun;        // for messages: "state database"
  std::int64_t application_id;  // marks a file as being of this kind
  std::int64_t oldest_version;
  std::span<const char* const> steps;  // the first creates oldest_version, and each later one upgrades by a version

  [[nodiscard]] std::int64_t latest_version() const { return oldest_version + std::ssize(steps) - 1; }
};

// The file's format version, or 0 if the file is empty. Throws Error if the file is of another kind, or its version is
// too old or too new. From this call until upgrade(), closing the database changes nothing in the file.
std::int64_t checked_version(const Database& database, const Format& format);
// Upgrades from `version` (0 for an empty file) to the latest, with one transaction for each step.
void upgrade(const Database& database, const Format& format, std::int64_t version);

// Takes the write lock at once. The destructor rolls back unless commit() has been called.
class Transaction {
 public:
  explicit Transaction(const Database& database);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit() const;

 private:
  const Database& database_;
};

}  // namespace lanai::sqlite

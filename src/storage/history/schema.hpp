// The history database: its tables, and its marks of how far something has been read.
#pragma once

#include "storage/sqlite.hpp"

namespace lanai::history {

inline Path file_in(const Path& state_folder) { return state_folder / "history.db"; }

// These throw Error. A foreign or newer file is left as it is.
sqlite::Database open_for_writing(const Path& file);
sqlite::Database open_for_reading(const Path& file);

// The numbers of the last ended run and the last deed of the state database that the history has.
inline constexpr std::string_view runs_mark = "runs";
inline constexpr std::string_view audit_records_mark = "deeds";
inline constexpr std::string_view clock_mark = "clock";  // the time by which the history is pruned

// 0 if it has never been set.
// An empty history that needs no disk.
sqlite::Database open_in_memory();

std::int64_t mark(const sqlite::Database& database, std::string_view name);
void set_mark(const sqlite::Database& database, std::string_view name, std::int64_t value);

}  // namespace lanai::history

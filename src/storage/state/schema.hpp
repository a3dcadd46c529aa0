// The state database's tables, and the version of their format.
#pragma once

#include "storage/sqlite.hpp"

namespace lanai {

inline Path state_file_in(const Path& state_folder) { return state_folder / "lanai.db"; }

inline constexpr std::string_view advice_on_damage =
    "It is left as it is. Go back to a backup with lanai restore, or move it and its -wal file away and start lanaid "
    "with --fresh-state, to begin without "
    "holds, reservations and usage.";

// Creates or migrates it. A file that is damaged, is not Lanai's or is of a later format throws Error, untouched.
sqlite::Database open_state_database(const Path& file);

}  // namespace lanai

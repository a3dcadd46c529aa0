// The scheduler's controls, and the record of who changed what.
#pragma once

#include <string>
#include <vector>

#include "model/ledger.hpp"
#include "store/sqlite.hpp"

namespace lanai {

// All of these throw Error.
Controls load_controls(const sqlite::Database& database);
void write_controls(const sqlite::Database& database, const Controls& controls);

void write_deed(const sqlite::Database& database, const Deed& deed);
// The latest, in order; one user's unless `user` is empty. It opens the file by itself, and so holds up no writer.
std::vector<Deed> read_deeds(const Path& file, const std::string& user, std::int64_t most);

}  // namespace lanai

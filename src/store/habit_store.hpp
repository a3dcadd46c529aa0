// The learnt run times in the state database.
#pragma once

#include "model/habits.hpp"
#include "store/sqlite.hpp"

namespace lanai {

Habits load_habits(const sqlite::Database& database);
void write_habits(const sqlite::Database& database, const Habits& changes);

}  // namespace lanai

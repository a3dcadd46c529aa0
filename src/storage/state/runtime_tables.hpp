// The learnt run times in the state database.
#pragma once

#include "model/runtime_history.hpp"
#include "storage/sqlite.hpp"

namespace lanai {

RuntimeHistories load_runtime_histories(const sqlite::Database& database);
void write_runtime_histories(const sqlite::Database& database, const RuntimeHistories& changes);

}  // namespace lanai

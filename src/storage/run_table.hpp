// The tables of finished runs (RunRecord). A run is first committed to the state database's table "ended_runs", and is
// then copied to the history's table "runs". Both have the same columns, and each numbers its own rows in order of
// arrival.
#pragma once

#include <vector>

#include "model/run_record.hpp"
#include "storage/record_table.hpp"

namespace lanai {

struct NumberedRun {
  std::int64_t number = 0;
  RunRecord run;
};

// `name` is "ended_runs" or "runs", as a literal. The one extra column is the row's number.
sqlite::Table<RunRecord> run_table(std::string_view name);

// Reads all remaining rows.
std::vector<NumberedRun> read_runs(sqlite::RecordReader<RunRecord>& rows);
// The first `limit` runs whose numbers are above `number`, in order.
std::vector<NumberedRun> runs_after(const sqlite::Database& database, std::string_view table, std::int64_t number,
                                    std::int64_t limit);

}  // namespace lanai

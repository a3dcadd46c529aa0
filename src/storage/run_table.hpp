// RunRecords in SQLite. The state database holds them until the history has them, in a table of the same columns.
#pragma once

#include <vector>

#include "model/run_record.hpp"
#include "storage/sqlite.hpp"

namespace lanai {

struct NumberedRun {
  std::int64_t number = 0;
  RunRecord run;
};

// It numbers them in the order in which they come.
class RunWriter {
 public:
  RunWriter(const sqlite::Database& database, std::string_view table);
  void add(const RunRecord& run);

 private:
  sqlite::Statement insert_;
};

// `rows` selects all the columns.
std::vector<NumberedRun> read_runs(sqlite::Statement& rows);
std::vector<NumberedRun> runs_after(const sqlite::Database& database, std::string_view table, std::int64_t number,
                                    std::int64_t most);

}  // namespace lanai

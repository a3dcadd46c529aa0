#include "storage/run_table.hpp"

namespace lanai {

sqlite::Table<RunRecord> run_table(std::string_view name) {
  return {{.name = name, .extra_columns = {"number"}, .columns = {{"group", "group_name"}, {"queue", "class"}}}};
}

std::vector<NumberedRun> read_runs(sqlite::RecordReader<RunRecord>& rows) {
  std::vector<NumberedRun> runs;
  for (std::int64_t number = 0; auto run = rows.next(number);) runs.push_back({number, std::move(*run)});
  return runs;
}

std::vector<NumberedRun> runs_after(const sqlite::Database& database, std::string_view table, std::int64_t number,
                                    std::int64_t limit) {
  sqlite::RecordReader rows{database, run_table(table), "WHERE number > ? ORDER BY number LIMIT ?"};
  rows.bind(number, limit);
  return read_runs(rows);
}

}  // namespace lanai

#include "storage/run_table.hpp"

#include <fmt/core.h>

namespace lanai {
namespace {

auto run_columns(auto& run) {
  return std::tie(run.job, run.name, run.user, run.group, run.account, run.queue, run.qos, run.project, run.submitted,
                  run.started, run.ended, run.walltime, run.suspended, run.procs, run.speed, run.nodes,
                  run.memory_asked, run.memory_used, run.cpu_time, run.exit_status, run.outcome, run.remark);
}

}  // namespace

RunWriter::RunWriter(const sqlite::Database& database, std::string_view table)
    : insert_{
          database,
          fmt::format("INSERT INTO {} VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      table)} {}

void RunWriter::add(const RunRecord& run) {
  std::apply([&](const auto&... values) { insert_.run(values...); }, run_columns(run));
}

std::vector<NumberedRun> read_runs(sqlite::Statement& rows) {
  std::vector<NumberedRun> runs;
  NumberedRun next;
  while (std::apply([&](auto&... values) { return rows.read(next.number, values...); }, run_columns(next.run)))
    runs.push_back(next);
  return runs;
}

std::vector<NumberedRun> runs_after(const sqlite::Database& database, std::string_view table, std::int64_t number,
                                    std::int64_t most) {
  sqlite::Statement rows{database, fmt::format("SELECT * FROM {} WHERE number > ? ORDER BY number LIMIT ?", table)};
  rows.bind(number, most);
  return read_runs(rows);
}

}  // namespace lanai

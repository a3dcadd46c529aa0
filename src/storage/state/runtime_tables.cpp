#include "storage/state/runtime_tables.hpp"

namespace lanai {
namespace {

const sqlite::Table<SiteRuntimeHistory> site_runtime_table{
    {.name = "site_habit", .columns = {{"run.work", "work"}, {"run.mean", "mean_run"}}}};

const sqlite::Table<RuntimeHistory> user_runtimes_table{
    {.name = "habits",
     .extra_columns = {"user"},
     .columns = {{"surprise.work", "work"}, {"surprise.mean", "surprise"}, {"runs", sqlite::no_column}}}};

const sqlite::Table<PastRun> past_runs_table{
    {.name = "past_runs", .extra_columns = {"user", "position"}, .columns = {{"traits", ""}}}};

}  // namespace

RuntimeTables::RuntimeTables(const sqlite::Database& database)
    : database_{database},
      site_{database, site_runtime_table},
      users_{database, user_runtimes_table},
      past_runs_{database, past_runs_table},
      delete_site_{database, "DELETE FROM site_habit"},
      delete_user_{database, "DELETE FROM habits WHERE user = ?"} {}

RuntimeHistories RuntimeTables::load() const {
  RuntimeHistories histories{.site = sqlite::RecordReader{database_, site_runtime_table}.next()};
  sqlite::RecordReader users{database_, user_runtimes_table};
  sqlite::RecordReader runs{database_, past_runs_table, "WHERE user = ? ORDER BY position"};
  for (Name user; auto history = users.next(user);) {
    runs.bind(user);
    for (std::int64_t position = 0; const auto run = runs.next(user, position);) history->runs.push_back(*run);
    histories.by_user.emplace(user, std::make_shared<const RuntimeHistory>(std::move(*history)));
  }
  return histories;
}

void RuntimeTables::write(const RuntimeHistories& changes) {
  if (changes.site) {
    delete_site_.run();
    site_.write(*changes.site);
  }
  for (const auto& [user, history] : changes.by_user) {
    delete_user_.run(user);  // the foreign key deletes the user's past runs
    users_.write(*history, user);
    std::int64_t position = 0;
    for (const auto& run : history->runs) past_runs_.write(run, user, position++);
  }
}

}  // namespace lanai

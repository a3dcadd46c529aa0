#include "storage/state/runtime_tables.hpp"

namespace lanai {
namespace {

const sqlite::Table<SiteRuntimeHistory> site_runtime_table{
    {.name = "site_habit", .columns = {{"run.work", "work"}, {"run.mean", "mean_run"}, {"bins", sqlite::no_column}}}};

const sqlite::Table<WalltimeBin> walltime_bins_table{
    {.name = "walltime_bins", .extra_columns = {"position"}, .write = sqlite::Write::replace}};

const sqlite::Table<RuntimeHistory> user_runtimes_table{
    {.name = "habits",
     .extra_columns = {"user"},
     .columns = {{"surprise.work", "work"}, {"surprise.mean", "surprise"}, {"runs", sqlite::no_column}}}};

const sqlite::Table<PastRun> past_runs_table{
    {.name = "past_runs", .extra_columns = {"user", "position"}, .columns = {{"traits", ""}}}};

const sqlite::Table<WaitModel> wait_model_table{{.name = "wait_model", .columns = {{"weights", sqlite::no_column}}}};

const sqlite::Table<ForEachBound> wait_weights_table{
    {.name = "wait_weights", .extra_columns = {"position"}, .write = sqlite::Write::replace}};

// These two are for a list that never gets shorter, in a table whose key is the position.
template <typename Record>
std::vector<Record> load_list(const sqlite::Database& database, const sqlite::Table<Record>& table) {
  std::vector<Record> list;
  sqlite::RecordReader rows{database, table, "ORDER BY position"};
  for (std::int64_t position = 0; const auto record = rows.next(position);) list.push_back(*record);
  return list;
}

template <typename Record>
void write_list(sqlite::RecordWriter<Record>& writer, const std::vector<Record>& list) {
  for (std::int64_t position = 0; const auto& record : list) writer.write(record, position++);
}

}  // namespace

RuntimeTables::RuntimeTables(const sqlite::Database& database)
    : database_{database},
      site_{database, site_runtime_table},
      users_{database, user_runtimes_table},
      past_runs_{database, past_runs_table},
      bins_{database, walltime_bins_table},
      wait_model_{database, wait_model_table},
      wait_weights_{database, wait_weights_table},
      delete_wait_model_{database, "DELETE FROM wait_model"},
      delete_site_{database, "DELETE FROM site_habit"},
      delete_user_{database, "DELETE FROM habits WHERE user = ?"} {}

RuntimeHistories RuntimeTables::load() const {
  RuntimeHistories histories{.site = sqlite::RecordReader{database_, site_runtime_table}.next()};
  if (histories.site) histories.site->bins = load_list(database_, walltime_bins_table);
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
    write_list(bins_, changes.site->bins);
  }
  for (const auto& [user, history] : changes.by_user) {
    delete_user_.run(user);  // the foreign key deletes the user's past runs
    users_.write(*history, user);
    std::int64_t position = 0;
    for (const auto& run : history->runs) past_runs_.write(run, user, position++);
  }
}

WaitModelPtr RuntimeTables::load_wait_model() const {
  auto model = sqlite::RecordReader{database_, wait_model_table}.next();
  if (!model) return nullptr;
  model->weights = load_list(database_, wait_weights_table);
  return std::make_shared<const WaitModel>(std::move(*model));
}

void RuntimeTables::write(const WaitModel& model) {
  delete_wait_model_.run();
  wait_model_.write(model);
  write_list(wait_weights_, model.weights);
}

}  // namespace lanai

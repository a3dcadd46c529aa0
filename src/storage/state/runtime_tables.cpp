#include "storage/state/runtime_tables.hpp"

namespace lanai {

RuntimeHistories load_runtime_histories(const sqlite::Database& database) {
  RuntimeHistories runtime_histories;
  if (SiteRuntimeHistory site;
      sqlite::Statement{database, "SELECT * FROM site_habit"}.read(site.run.work, site.run.mean, site.last_end))
    runtime_histories.site = site;
  sqlite::Statement users{database, "SELECT * FROM habits"};
  sqlite::Statement runs{database, "SELECT walltime, procs, name, run FROM past_runs WHERE user = ? ORDER BY position"};
  Name user;
  for (WorkMean surprise; users.read(user, surprise.work, surprise.mean);) {
    RuntimeHistory runtime_history{.surprise = surprise};
    runs.bind(user);
    for (PastRun past; runs.read(past.traits.walltime, past.traits.procs, past.traits.name, past.run);)
      runtime_history.runs.push_back(past);
    runtime_histories.by_user.emplace(user, std::make_shared<const RuntimeHistory>(std::move(runtime_history)));
  }
  return runtime_histories;
}

void write_runtime_histories(const sqlite::Database& database, const RuntimeHistories& changes) {
  if (const auto& site = changes.site) {
    database.execute("DELETE FROM site_habit");
    sqlite::Statement{database, "INSERT INTO site_habit VALUES (?, ?, ?)"}.run(site->run.work, site->run.mean,
                                                                               site->last_end);
  }
  sqlite::Statement remove{database, "DELETE FROM habits WHERE user = ?"};
  sqlite::Statement put{database, "INSERT INTO habits VALUES (?, ?, ?)"};
  sqlite::Statement put_run{database, "INSERT INTO past_runs VALUES (?, ?, ?, ?, ?, ?)"};
  for (const auto& [user, runtime_history] : changes.by_user) {
    remove.run(user);
    put.run(user, runtime_history->surprise.work, runtime_history->surprise.mean);
    std::int64_t position = 0;
    for (const auto& [traits, run] : runtime_history->runs)
      put_run.run(user, position++, traits.walltime, traits.procs, traits.name, run);
  }
}

}  // namespace lanai

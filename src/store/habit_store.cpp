#include "store/habit_store.hpp"

namespace lanai {

Habits load_habits(const sqlite::Database& database) {
  Habits habits;
  if (SiteHabit site;
      sqlite::Statement{database, "SELECT * FROM site_habit"}.read(site.run.work, site.run.mean, site.last_end))
    habits.site = site;
  sqlite::Statement users{database, "SELECT * FROM habits"};
  sqlite::Statement runs{database, "SELECT walltime, procs, name, run FROM past_runs WHERE user = ? ORDER BY position"};
  Name user;
  for (WorkMean surprise; users.read(user, surprise.work, surprise.mean);) {
    Habit habit{.surprise = surprise};
    runs.give(user);
    for (PastRun past; runs.read(past.traits.walltime, past.traits.procs, past.traits.name, past.run);)
      habit.runs.push_back(past);
    habits.by_user.emplace(user, std::make_shared<const Habit>(std::move(habit)));
  }
  return habits;
}

void write_habits(const sqlite::Database& database, const Habits& changes) {
  if (const auto& site = changes.site) {
    database.execute("DELETE FROM site_habit");
    sqlite::Statement{database, "INSERT INTO site_habit VALUES (?, ?, ?)"}.run(site->run.work, site->run.mean,
                                                                               site->last_end);
  }
  sqlite::Statement remove{database, "DELETE FROM habits WHERE user = ?"};
  sqlite::Statement put{database, "INSERT INTO habits VALUES (?, ?, ?)"};
  sqlite::Statement put_run{database, "INSERT INTO past_runs VALUES (?, ?, ?, ?, ?, ?)"};
  for (const auto& [user, habit] : changes.by_user) {
    remove.run(user);
    put.run(user, habit->surprise.work, habit->surprise.mean);
    std::int64_t position = 0;
    for (const auto& [traits, run] : habit->runs)
      put_run.run(user, position++, traits.walltime, traits.procs, traits.name, run);
  }
}

}  // namespace lanai

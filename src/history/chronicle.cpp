#include "history/chronicle.hpp"

#include "history/schema.hpp"

namespace lanai::history {

Chronicle::Chronicle(const sqlite::Database& history, const sqlite::Database& state)
    : history_{history},
      state_{state},
      events_{history},
      jobs_{history},
      site_{history},
      last_run_{mark(history, runs_mark)},
      last_deed_{mark(history, deeds_mark)} {}

void Chronicle::note(const Scene& scene) {
  const auto& view = *scene.view;
  site_.note(view, std::ranges::count(scene.is_read, false) == 0);
  jobs_.note_listed(view);
  note_runs(scene.last_run);
  jobs_.note_gone(view, [&](std::string_view id) { return scene.is_read[view.config().manager_of(id)]; });
}

void Chronicle::note_runs(std::int64_t last) {
  constexpr std::int64_t at_once = 1000;
  while (last_run_ < last) {
    auto runs = runs_after(state_, "ended_runs", last_run_, at_once);
    last_run_ = runs.empty() ? last : std::min(runs.back().number, last);
    for (auto& [number, run] : runs) {
      if (number <= last) jobs_.note_run(std::move(run));
    }
    set_mark(history_, runs_mark, last_run_);
  }
}

void Chronicle::note_deeds() {
  sqlite::Statement rows{state_, "SELECT number, at, user, host, what FROM deeds WHERE number > ? ORDER BY number"};
  const auto before = last_deed_;
  rows.give(before);
  for (Deed deed; rows.read(last_deed_, deed.at, deed.user, deed.host, deed.what);)
    events_.add({deed.at, "admin", "command", deed.host, deed.user, deed.what});
  if (last_deed_ != before) set_mark(history_, deeds_mark, last_deed_);
}

}  // namespace lanai::history

#include "storage/history/event_recorder.hpp"

#include "storage/history/schema.hpp"

namespace lanai::history {

EventRecorder::EventRecorder(const sqlite::Database& history, const sqlite::Database& state)
    : history_{history},
      state_{state},
      events_{history},
      jobs_{history},
      site_{history},
      last_run_{mark(history, runs_mark)},
      last_audit_record_{mark(history, audit_records_mark)} {}

void EventRecorder::record(const Scene& published) {
  const auto& view = *published.view;
  site_.record(view, std::ranges::count(published.is_read, false) == 0);
  jobs_.note_listed(view);
  copy_runs(published.last_run);
  jobs_.note_gone(view, [&](std::string_view id) { return published.is_read[view.config().manager_of(id)]; });
}

void EventRecorder::copy_runs(std::int64_t last) {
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

void EventRecorder::copy_audit_records() {
  sqlite::Statement rows{state_, "SELECT number, at, user, host, what FROM deeds WHERE number > ? ORDER BY number"};
  const auto before = last_audit_record_;
  rows.bind(before);
  for (AuditRecord audit_record;
       rows.read(last_audit_record_, audit_record.at, audit_record.user, audit_record.host, audit_record.what);)
    events_.add({audit_record.at, "admin", "command", audit_record.host, audit_record.user, audit_record.what});
  if (last_audit_record_ != before) set_mark(history_, audit_records_mark, last_audit_record_);
}

}  // namespace lanai::history

#include "daemon/monitor/recorder.hpp"

#include "storage/history/pruning.hpp"
#include "storage/history/schema.hpp"
#include "storage/state/schema.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

// A history that has never been pruned by its own clock goes by its last event.
Instant stored_clock(const sqlite::Database& database) {
  auto stored = history::mark(database, history::clock_mark);
  if (stored == 0) stored = database.query_integer("SELECT max(at) FROM events");
  return stored != 0 ? from_epoch(stored) : wall_clock_now();
}

sqlite::Database open_with_marks(const Path& state_folder, std::optional<StateMarks> at_most) {
  auto database = history::open_for_writing(history::file_in(state_folder));
  if (!at_most) return database;
  for (const auto& [name, most] :
       {std::pair{history::runs_mark, at_most->run}, {history::audit_records_mark, at_most->audit_record}}) {
    if (history::mark(database, name) > most) history::set_mark(database, name, most);
  }
  return database;
}

}  // namespace

Recorder::Recorder(const Path& state_folder, std::optional<StateMarks> at_most)
    : database_{open_with_marks(state_folder, at_most)},
      state_{state_file_in(state_folder), sqlite::Database::Use::read},
      event_recorder_{database_, state_},
      alerter_{database_},
      opened_{stored_clock(database_), SteadyClock::now()} {}

Recorder::Result Recorder::record(std::span<const history::Scene> scenes, const Observation& observation) {
  const auto& status = observation.status;
  const sqlite::Transaction transaction{database_};
  event_recorder_.note_audit_records();
  for (const auto& scene : scenes) event_recorder_.note(scene);
  Result result{event_recorder_.take_submissions(observation.started)};
  if (status.view) sampler_.sample(database_, observation);
  if (!reviewed_ || observation.steady_now >= *reviewed_ + status.config->monitor.alerts.interval) {
    reviewed_ = observation.steady_now;
    result.programs = alerter_.review(observation);
  }
  transaction.commit();
  return result;
}

void Recorder::prune(const Observation& observation, std::int64_t last_archived) {
  if (observation.steady_now < next_pruning_) return;
  // A clock that is far ahead must not cost the history, even at a start. The history's own clock therefore follows the
  // wall clock at no more than twice the real speed.
  const auto uptime = std::chrono::ceil<Seconds>(observation.steady_now - opened_.second);
  const auto own_clock = std::max(opened_.first, std::min(observation.now, opened_.first + (2 * uptime)));
  const auto now = std::min<Instant>(observation.now, own_clock + 24h);
  const auto& config = observation.status.config->monitor.history;
  const sqlite::Transaction transaction{database_};
  const bool has_more = history::prune(database_, config, now, last_archived);
  history::set_mark(database_, history::clock_mark, to_epoch(own_clock));
  transaction.commit();
  sqlite::Statement first_kept{state_, "SELECT number FROM deeds WHERE at >= ? ORDER BY number LIMIT 1"};
  first_kept.give(now - config.keep_jobs);
  const auto taken = history::mark(database_, history::audit_records_mark);
  std::int64_t number = taken + 1;
  first_kept.read_one(number);
  last_expired_audit_record_ = std::min(number - 1, taken);
  // While it catches up, it leaves the disk to the others for most of the time.
  const auto finished = SteadyClock::now();
  next_pruning_ = has_more ? finished + (4 * (finished - observation.steady_now)) : observation.steady_now + 1min;
}

SteadyTime Recorder::next_due(const Status& status) const {
  const auto& config = status.config->monitor;
  return std::min({next_pruning_, reviewed_ ? *reviewed_ + config.alerts.interval : SteadyTime{},
                   status.view ? sampler_.next_due(config.history) : SteadyTime::max()});
}

}  // namespace lanai

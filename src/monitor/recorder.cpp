#include "monitor/recorder.hpp"

#include "history/pruning.hpp"
#include "history/schema.hpp"
#include "store/schema.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

sqlite::Database open_with_marks(const Path& state_folder, std::optional<StateMarks> at_most) {
  auto database = history::open_for_writing(history::file_in(state_folder));
  if (!at_most) return database;
  for (const auto& [name, most] : {std::pair{history::runs_mark, at_most->run}, {history::deeds_mark, at_most->deed}}) {
    if (history::mark(database, name) > most) history::set_mark(database, name, most);
  }
  return database;
}

}  // namespace

Recorder::Recorder(const Path& state_folder, std::optional<StateMarks> at_most)
    : database_{open_with_marks(state_folder, at_most)},
      state_{state_file_in(state_folder), sqlite::Database::Use::read},
      chronicle_{database_, state_},
      alerter_{database_} {}

Recorder::Result Recorder::record(std::span<const history::Scene> scenes, const Observation& observation) {
  const auto& status = observation.status;
  const sqlite::Transaction transaction{database_};
  chronicle_.note_deeds();
  for (const auto& scene : scenes) chronicle_.note(scene);
  Result result{chronicle_.take_submissions(observation.started)};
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
  // A clock that leaps ahead must not cost the history.
  const auto [wall, steady] = first_seen_.value_or(std::pair{observation.now, observation.steady_now});
  first_seen_ = {wall, steady};
  const auto now =
      std::min<Instant>(observation.now, wall + std::chrono::ceil<Seconds>(observation.steady_now - steady) + 24h);
  const sqlite::Transaction transaction{database_};
  const bool has_more = history::prune(database_, observation.status.config->monitor.history, now, last_archived);
  transaction.commit();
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

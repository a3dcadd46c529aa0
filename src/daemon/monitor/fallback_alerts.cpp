#include "daemon/monitor/fallback_alerts.hpp"

#include "base/error.hpp"
#include "storage/history/schema.hpp"

namespace lanai {

FallbackAlerts::FallbackAlerts(Path history_file)
    : history_file_{std::move(history_file)},
      database_{history::open_in_memory()},
      has_taken_over_{take_over()},
      alerter_{database_} {}

void FallbackAlerts::with_history(const std::string& statements) const {
  if (!time_written(history_file_)) throw Error{"{} is missing", history_file_.string()};
  sqlite::Statement{database_, "ATTACH ? AS disk"}.run(history_file_.string());
  try {
    database_.execute("BEGIN");
    database_.execute(statements);
    database_.execute("COMMIT; DETACH disk");
  } catch (const Error&) {
    database_.roll_back();
    database_.execute("DETACH disk");
    throw;
  }
}

bool FallbackAlerts::take_over() const {
  try {
    with_history(
        "INSERT INTO main.sqlite_sequence SELECT * FROM disk.sqlite_sequence;"
        "INSERT INTO main.episodes SELECT * FROM disk.episodes WHERE cleared IS NULL;"
        "INSERT INTO main.letters SELECT * FROM disk.letters");
    return true;
  } catch (const Error&) {
    // Numbers that the history cannot have used.
    database_.execute(fmt::format("INSERT INTO sqlite_sequence VALUES ('episodes', {0}), ('letters', {0})",
                                  to_epoch(wall_clock_now())));
    return false;
  }
}

std::vector<ProgramCall> FallbackAlerts::review(const Observation& observation) {
  if (reviewed_ && observation.steady_now < *reviewed_ + observation.status.config->monitor.alerts.interval) return {};
  reviewed_ = observation.steady_now;
  return alerter_.review(observation);
}

void FallbackAlerts::hand_back() const {
  with_history(
      fmt::format("{}; REPLACE INTO disk.episodes SELECT * FROM main.episodes; REPLACE INTO disk.letters SELECT * FROM "
                  "main.letters;"
                  "INSERT INTO disk.events SELECT NULL, at, type, kind, about, user, text FROM main.events;"
                  "DELETE FROM main.event_nodes; DELETE FROM main.events",
                  has_taken_over_ ? "DELETE FROM disk.letters" : "DELETE FROM disk.episodes WHERE cleared IS NULL"));
}

}  // namespace lanai

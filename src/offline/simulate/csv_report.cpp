#include "base/text.hpp"
#include "offline/simulate/reports.hpp"

namespace lanai::simulate {

std::string csv_report(const Simulation& simulation) {
  const bool has_ranges = simulation.runs.front().replay.start_ranges.has_value();
  std::vector<std::string> cells{"job",        "submit", "start", "run",     "width", "wait",  "walltime",
                                 "backfilled", "user",   "group", "account", "class", "config"};
  if (has_ranges) cells.insert(cells.end(), {"start_p50", "start_p90"});
  auto text = csv_line(cells);
  const auto seconds = [](Seconds duration) { return std::to_string(duration.count()); };
  const auto origin = simulation.trace.origin;
  for (const auto& run : simulation.runs) {
    for (const auto& outcome : run.replay.outcomes) {
      const auto& job = *outcome.job;
      const auto& owner = job.credentials;
      cells = {job.id,
               seconds(outcome.submitted - origin),
               seconds(outcome.started - origin),
               seconds(outcome.run),
               std::to_string(outcome.procs),
               seconds(outcome.wait()),
               job.walltime ? seconds(*job.walltime) : "",
               outcome.backfilled ? "1" : "0",
               owner.user.str(),
               owner.group.str(),
               owner.account.str(),
               owner.queue.str(),
               run.config};
      if (const auto& range = outcome.start_range; has_ranges)
        cells.insert(cells.end(),
                     {range ? seconds(range->p50 - origin) : "", range ? seconds(range->p90 - origin) : ""});
      text += csv_line(cells);
    }
  }
  return text;
}

}  // namespace lanai::simulate

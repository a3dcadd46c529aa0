#include "base/text.hpp"
#include "offline/simulate/reports.hpp"

namespace lanai::simulate {

std::string csv_report(const Simulation& simulation) {
  auto text = csv_line({"job", "submit", "start", "run", "width", "wait", "walltime", "backfilled", "user", "group",
                        "account", "class", "config"});
  const auto seconds = [](Seconds duration) { return std::to_string(duration.count()); };
  const auto origin = simulation.trace.origin;
  for (const auto& run : simulation.runs) {
    for (const auto& outcome : run.replay.outcomes) {
      const auto& job = *outcome.job;
      const auto& owner = job.credentials;
      text += csv_line({job.id, seconds(outcome.submitted - origin), seconds(outcome.started - origin),
                        seconds(outcome.run), std::to_string(outcome.procs), seconds(outcome.wait()),
                        job.walltime ? seconds(*job.walltime) : "", outcome.backfilled ? "1" : "0", owner.user.str(),
                        owner.group.str(), owner.account.str(), owner.queue.str(), run.config});
    }
  }
  return text;
}

}  // namespace lanai::simulate

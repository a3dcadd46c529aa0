#include "offline/simulate/simulation_report.hpp"

#include "base/text.hpp"

namespace lanai::simulate {
namespace {

std::vector<Group> with_printable_names(std::vector<Group> groups) {
  for (auto& group : groups) group.name = printable(group.name);
  return groups;
}

RunReport run_report(const ConfigRun& run) {
  RunReport report{.config = printable(run.config),
                   .overall = run.statistics.overall,
                   .passes = run.replay.passes,
                   .preemptions = run.replay.preemptions,
                   .dropped = run.replay.dropped.total(),
                   .by_class = with_printable_names(run.statistics.by_class),
                   .by_size = run.statistics.by_size,
                   .by_user = with_printable_names(run.statistics.by_user),
                   .power_saving = run.power,
                   .start_ranges = run.replay.start_ranges};
  for (const auto& [reason, count] : run.replay.dropped.by_reason())
    report.dropped_by_reason.emplace_back(key_of(reason), count.jobs);
  return report;
}

}  // namespace

SimulationReport simulation_report(const Simulation& simulation) {
  SimulationReport report{.trace = printable(simulation.trace.name),
                          .machine = printable(simulation.cluster.description),
                          .procs = simulation.cluster.procs(),
                          .gpus = simulation.cluster.gpus(),
                          .recorded_mean_wait = recorded_mean_wait(simulation.trace),
                          .first_run = run_report(simulation.runs.front())};
  for (const auto& note : simulation.notes) report.notes.push_back(printable(note));
  return report;
}

ComparisonReport comparison_report(const Simulation& simulation) {
  ComparisonReport report{simulation_report(simulation)};
  for (const auto& run : simulation.runs) report.runs.push_back(run_report(run));
  return report;
}

}  // namespace lanai::simulate

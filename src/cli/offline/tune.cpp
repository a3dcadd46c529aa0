#include <cmath>
#include <map>
#include <thread>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/emit.hpp"
#include "cli/layout.hpp"
#include "cli/offline/simulation_flags.hpp"
#include "offline/simulate/progress_line.hpp"
#include "offline/whatif/config_diff.hpp"
#include "offline/whatif/tuning.hpp"

namespace lanai::commands {
namespace {

// The statistics by which two configurations are compared. Waits are in seconds.
struct TunedFigures {
  std::int64_t jobs = 0;
  double mean_wait = 0;
  std::int64_t p99_wait = 0;
  std::int64_t max_wait = 0;
  double mean_bounded_slowdown = 0;

  LANAI_FIELDS(jobs, mean_wait, p99_wait, max_wait, mean_bounded_slowdown)
};

// A class, job size or user whose mean wait, in seconds, would be longer under the proposed settings.
struct DelayedGroup {
  std::string by;  // class, size or user
  std::string name;
  std::int64_t jobs = 0;
  double mean_wait = 0;
  double new_mean_wait = 0;

  LANAI_FIELDS(by, name, jobs, mean_wait, new_mean_wait)
};

// The search uses the earlier jobs of the log, and its result is judged on the later ones.
struct TuneReport {
  bool recommended = false;
  std::string objection;                  // why the changes are not recommended; empty if they are
  std::int64_t fitted_jobs = 0;           // the number of earlier jobs
  std::int64_t split = 0;                 // the submit time of the first later job
  std::int64_t tried = 0;                 // the number of configurations that were replayed
  Named<std::string> changes;             // the best parameters found; empty if the present ones were best
  TunedFigures present;                   // of the later jobs, without the changes
  TunedFigures proposed;                  // of the later jobs, with the changes
  std::vector<DelayedGroup> wait_longer;  // sorted by total added wait, the largest first
  std::string diff;                       // a patch for maui.cfg; empty unless the changes are recommended

  LANAI_FIELDS(recommended, objection, fitted_jobs, split, tried, changes, present, proposed, wait_longer, diff)
};

TunedFigures figures_in(const simulate::Statistics& statistics) {
  const auto& all = statistics.overall;
  return {all.jobs, all.mean_wait, all.p99_wait.count(), all.max_wait.count(), all.mean_bounded_slowdown};
}

// The groups whose mean wait grows by more than 5% and by more than a minute.
std::vector<DelayedGroup> delayed_groups(const advise::Tuning& tuning) {
  std::vector<DelayedGroup> delayed;
  for (const auto grouping : simulate::groupings) {
    std::map<std::string, double> before;
    for (const auto& [name, figures] : tuning.present.groups(grouping)) before[name] = figures.mean_wait;
    for (const auto& [name, figures] : tuning.proposed.groups(grouping)) {
      if (figures.mean_wait > std::max(1.05 * before[name], before[name] + 60))
        delayed.push_back(
            {std::string{to_string(grouping)}, printable(name), figures.jobs, before[name], figures.mean_wait});
    }
  }
  std::ranges::stable_sort(delayed, std::greater{}, [](const DelayedGroup& each) {
    return static_cast<double>(each.jobs) * (each.new_mean_wait - each.mean_wait);
  });
  return delayed;
}

std::string whole_duration(double seconds) { return duration(std::llround(seconds)); }

void print_comparison(const TuneReport& report) {
  const auto& [present, proposed] = std::tie(report.present, report.proposed);
  const auto row = [](std::string_view label, const std::string& one, const std::string& other) {
    fmt::print("{:<24}{:>13}{:>13}\n", label, one, other);
  };
  row("", "present", "best found");
  row("Mean bounded slowdown", decimals(present.mean_bounded_slowdown), decimals(proposed.mean_bounded_slowdown));
  row("Mean wait", whole_duration(present.mean_wait), whole_duration(proposed.mean_wait));
  row("99th percentile wait", duration(present.p99_wait), duration(proposed.p99_wait));
  row("Longest wait", duration(present.max_wait), duration(proposed.max_wait));
  fmt::print("\n");
}

void print_delayed_groups(const std::vector<DelayedGroup>& delayed) {
  constexpr std::size_t max_rows = 12;
  TextTable table{{-6, -12, 7, 12, 12}};
  table.line(delayed.empty() ? "No class, size or user would have waited longer on average."
                             : "Who would have waited longer:");
  if (!delayed.empty()) table.row(words_of("BY NAME JOBS MEANWAIT NEWMEAN"));
  for (const auto& each : std::span{delayed}.first(std::min(delayed.size(), max_rows)))
    table.row({each.by, each.name, std::to_string(each.jobs), whole_duration(each.mean_wait),
               whole_duration(each.new_mean_wait)});
  if (delayed.size() > max_rows) table.line(fmt::format("and {} more, which --json lists", delayed.size() - max_rows));
  table.print();
}

void print_text(const TuneReport& report) {
  fmt::print("Tried {} on the first {}, and judged by the {} from {} on.\n\n", counted(report.tried, "configuration"),
             counted(report.fitted_jobs, "job"), report.present.jobs, format_day(from_epoch(report.split)));
  if (!report.changes.empty()) print_comparison(report);
  if (!report.recommended) {
    fmt::print("Nothing beats the present configuration: {}{}.\n",
               report.changes.empty() ? "" : "with the best found, ", report.objection);
    for (const auto& [name, value] : report.changes) fmt::print("  {} {}\n", name, value);
    return;
  }
  print_delayed_groups(report.wait_longer);
  fmt::print("\n{}", report.diff);
}

}  // namespace

int tune(Arguments& arguments) {
  std::string config_file;
  std::string threads;
  arguments.option("--config", config_file, "The present maui.cfg, which is not changed", Arguments::Need::required);
  const SimulationFlags flags{arguments};
  arguments.option("--threads", threads, "How many replays to run at once; by default one for each core");
  const FormatFlags formats{arguments};
  arguments.about(
      "The command searches for the backfill policy, metric, depths and priority weights that give the lowest mean "
      "bounded slowdown on the first two thirds of the log's jobs. It recommends the result only if that is also 5% "
      "better on the last third, with a longest wait at most 1.5 times the present one. It refuses settings that "
      "move a weighted credential's share by over 3 points, or add over 10% to the mean wait of wide jobs or of a "
      "credential with a priority. It never changes limits, "
      "fairshare or the priorities of credentials. The output can be applied with patch -p0; add -d / if the path of "
      "maui.cfg is absolute.",
      {"lanai tune --config maui.cfg --trace /var/spool/torque/server_priv/accounting --nodes nodes.xml"});
  arguments.parse();
  const auto thread_count = threads.empty() ? std::thread::hardware_concurrency()
                                            : std::min<std::int64_t>(parse_count(threads, "threads"), 1024);

  const auto [simulation, configs] = simulate::load_simulation(flags.options({config_file}));
  for (const auto& note : simulation.notes) fmt::print(stderr, "WARNING:  {}\n", printable(note));
  const auto& config = configs.front().config;
  const auto tuning = [&, &trace = simulation.trace, &cluster = simulation.cluster] {
    simulate::ProgressLine line;
    return advise::tune(config, trace, cluster, std::max(static_cast<unsigned>(thread_count), 1U),
                        [&](std::string_view what, std::size_t done, std::size_t all) {
                          line.show(fmt::format("{}: {} of {}", what, done, all));
                        });
  }();
  const bool is_good = tuning.objection.empty();
  const TuneReport report{is_good,
                          tuning.objection,
                          static_cast<std::int64_t>(tuning.fitted_jobs),
                          to_epoch(tuning.split),
                          static_cast<std::int64_t>(tuning.tried),
                          tuning.best,
                          figures_in(tuning.present),
                          figures_in(tuning.proposed),
                          delayed_groups(tuning),
                          is_good ? advise::diff_for(tuning.best, config, config_file) : ""};
  emit(report, formats.chosen());
  return 0;
}

}  // namespace lanai::commands

#include <thread>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"
#include "cli/study_flags.hpp"
#include "offline/simulate/progress_line.hpp"
#include "offline/whatif/config_diff.hpp"
#include "offline/whatif/tuning.hpp"
#include "protocol/json_codec.hpp"

namespace lanai::commands {
namespace {

struct TunedFigures {
  std::int64_t jobs = 0;
  double mean_wait = 0;
  std::int64_t p99_wait = 0;
  std::int64_t max_wait = 0;
  double mean_bounded_slowdown = 0;

  LANAI_FIELDS(jobs, mean_wait, p99_wait, max_wait, mean_bounded_slowdown)
};

struct Loser {
  std::string by;  // class, size or user
  std::string name;
  std::int64_t jobs = 0;
  double mean_wait = 0;
  double new_mean_wait = 0;

  LANAI_FIELDS(by, name, jobs, mean_wait, new_mean_wait)
};

struct TuneReport {
  bool recommended = false;
  std::string objection;
  std::int64_t fitted_jobs = 0;
  std::int64_t split = 0;
  std::int64_t tried = 0;
  Named<std::string> changes;
  TunedFigures present;
  TunedFigures proposed;
  std::vector<Loser> wait_longer;  // those who lose the most time in all come first
  std::string diff;                // only if it is recommended

  LANAI_FIELDS(recommended, objection, fitted_jobs, split, tried, changes, present, proposed, wait_longer, diff)
};

TunedFigures figures_in(const simulate::Statistics& statistics) {
  const auto& all = statistics.overall;
  return {all.jobs, all.mean_wait, all.p99_wait.count(), all.max_wait.count(), all.mean_bounded_slowdown};
}

// By over a twentieth, and over a minute.
std::vector<Loser> losers_in(const advise::Tuning& tuning) {
  std::vector<Loser> losers;
  for (const auto grouping : simulate::groupings) {
    std::map<std::string, double> before;
    for (const auto& [name, figures] : tuning.present.groups(grouping)) before[name] = figures.mean_wait;
    for (const auto& [name, figures] : tuning.proposed.groups(grouping)) {
      if (figures.mean_wait > std::max(1.05 * before[name], before[name] + 60))
        losers.push_back(
            {std::string{to_string(grouping)}, printable(name), figures.jobs, before[name], figures.mean_wait});
    }
  }
  std::ranges::stable_sort(losers, std::greater{}, [](const Loser& each) {
    return static_cast<double>(each.jobs) * (each.new_mean_wait - each.mean_wait);
  });
  return losers;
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

void print_losers(const std::vector<Loser>& losers) {
  constexpr std::size_t most = 12;
  Table table{{-6, -12, 7, 12, 12}};
  table.line(losers.empty() ? "No class, size or user would have waited longer on average."
                            : "Who would have waited longer:");
  if (!losers.empty()) table.row(words_of("BY NAME JOBS MEANWAIT NEWMEAN"));
  for (const auto& each : std::span{losers}.first(std::min(losers.size(), most)))
    table.row({each.by, each.name, std::to_string(each.jobs), whole_duration(each.mean_wait),
               whole_duration(each.new_mean_wait)});
  if (losers.size() > most) table.line(fmt::format("and {} more, which --json lists", losers.size() - most));
  table.print();
}

void print_tuning(const TuneReport& report) {
  fmt::print("Tried {} on the first {}, and judged by the {} from {} on.\n\n", counted(report.tried, "configuration"),
             counted(report.fitted_jobs, "job"), report.present.jobs, format_day(from_epoch(report.split)));
  if (!report.changes.empty()) print_comparison(report);
  if (!report.recommended) {
    fmt::print("Nothing beats the present configuration: {}{}.\n",
               report.changes.empty() ? "" : "with the best found, ", report.objection);
    for (const auto& [name, value] : report.changes) fmt::print("  {} {}\n", name, value);
    return;
  }
  print_losers(report.wait_longer);
  fmt::print("\n{}", report.diff);
}

}  // namespace

int tune(Arguments& arguments) {
  std::string config_file;
  std::string threads;
  bool json = false;
  arguments.option("--config", config_file, "The present maui.cfg, which is not changed", Arguments::Need::required);
  const StudyFlags flags{arguments};
  arguments.option("--threads", threads, "How many replays at once; by default one for each core");
  arguments.flag("--json", json, "Print JSON");
  arguments.about(
      "It searches backfill policy, metric, depths and weights on the first two thirds of the jobs, for the least mean "
      "bounded slowdown. It recommends what it has found only if that is also 5% better on the last third, with a "
      "longest wait at most 1.5 times as long. Limits, fairshare and credentials' priorities stay as they are. "
      "patch -p0 takes the output, with -d / if the file's name is absolute.",
      {"lanai tune --config maui.cfg --trace /var/spool/torque/server_priv/accounting --nodes nodes.xml"});
  arguments.parse();
  const auto at_once = threads.empty() ? std::thread::hardware_concurrency()
                                       : std::min<std::int64_t>(count_in(threads, "threads"), 1024);

  const auto [study, configs] = simulate::set_up(flags.plan({config_file}));
  for (const auto& note : study.notes) fmt::print(stderr, "WARNING:  {}\n", printable(note));
  const auto& config = configs.front().config;
  const auto tuning = [&, &trace = study.trace, &testbed = study.testbed] {
    simulate::ProgressLine line;
    return advise::tune(config, trace, testbed, std::max(static_cast<unsigned>(at_once), 1U),
                        [&](std::string_view what, std::size_t done, std::size_t all) {
                          line.show(fmt::format("{}: {} of {}", what, done, all));
                        });
  }();
  const bool is_good = tuning.objection.empty();
  if (is_good && tuning.vies_with_owners) {
    fmt::print(stderr,
               "WARNING:  the new weights may outweigh fairshare and credentials' priorities; see who would wait "
               "longer\n");
  }
  const TuneReport report{is_good,
                          tuning.objection,
                          static_cast<std::int64_t>(tuning.fitted_jobs),
                          to_epoch(tuning.split),
                          static_cast<std::int64_t>(tuning.tried),
                          tuning.best,
                          figures_in(tuning.present),
                          figures_in(tuning.proposed),
                          losers_in(tuning),
                          is_good ? advise::diff_for(tuning.best, config, config_file) : ""};
  json ? fmt::print("{}\n", to_json(report)) : print_tuning(report);
  return 0;
}

}  // namespace lanai::commands

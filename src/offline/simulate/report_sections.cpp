#include "offline/simulate/report_sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/text.hpp"

namespace lanai::simulate {
namespace {

using Cells = std::vector<std::string>;

Cells figure_names(const Simulation& simulation) {
  Cells names{"Jobs", "Mean wait", "Median wait", "99% wait", "Longest wait", "Bounded slowdown", "Utilisation"};
  if (simulation.cluster.gpus() > 0) names.emplace_back("GPU utilisation");
  return names;
}

Cells figure_cells(const Figures& figures) {
  Cells cells{std::to_string(figures.jobs),
              format_duration(Seconds{std::llround(figures.mean_wait)}),
              format_duration(figures.median_wait),
              format_duration(figures.p99_wait),
              format_duration(figures.max_wait),
              fmt::format("{:.2f}", figures.mean_bounded_slowdown),
              fmt::format("{:.2f}%", 100 * figures.utilisation)};
  if (figures.gpu_utilisation) cells.push_back(fmt::format("{:.2f}%", 100 * *figures.gpu_utilisation));
  return cells;
}

Cells heading_of_runs(const Simulation& simulation) {
  Cells heading{""};
  for (const auto& run : simulation.runs) heading.push_back(printable(run.config));
  return heading;
}

// For each group, its figures in each run, or null where none of its jobs ran. Groups are in the first run's order,
// followed by those that only later runs have.
std::vector<std::pair<std::string, std::vector<const Figures*>>> across_runs(const Simulation& simulation,
                                                                             Grouping grouping) {
  std::vector<std::pair<std::string, std::vector<const Figures*>>> groups;
  std::unordered_map<std::string, std::size_t> places;
  for (std::size_t run = 0; run < simulation.runs.size(); ++run) {
    for (const auto& [name, figures] : simulation.runs[run].statistics.groups(grouping)) {
      const auto [entry, is_new] = places.try_emplace(name, groups.size());
      if (is_new) groups.emplace_back(name, simulation.runs.size());
      groups[entry->second].second[run] = &figures;
    }
  }
  return groups;
}

void add_start_ranges(const Simulation& simulation, ReportSection& section) {
  Cells jobs{"Jobs with a start range"};
  Cells by_p50{"Started by the probable time"};
  Cells by_p90{"Started by the 9-in-10 time"};
  for (const auto& run : simulation.runs) {
    const auto counts = run.replay.start_ranges.value_or(RangeCounts{});
    const auto part = [&](std::int64_t some) {
      return counts.jobs > 0
                 ? fmt::format("{:.1f}%", 100 * static_cast<double>(some) / static_cast<double>(counts.jobs))
                 : "-";
    };
    jobs.push_back(std::to_string(counts.jobs));
    by_p50.push_back(part(counts.by_p50));
    by_p90.push_back(part(counts.by_p90));
  }
  section.rows.insert(section.rows.end(), {std::move(jobs), std::move(by_p50), std::move(by_p90)});
}

}  // namespace

std::vector<std::pair<std::string, std::string>> preamble(const Simulation& simulation) {
  const auto& trace = simulation.trace;
  const auto records = std::ssize(trace.jobs) + trace.dropped.total();
  std::vector<std::pair<std::string, std::string>> lines{
      {"Log", printable(fmt::format("{} ({}, {})", trace.name, trace.format, counted(records, "job")))},
      {"Machine", printable(simulation.cluster.description)}};
  if (const auto gpus = simulation.cluster.gpus(); gpus > 0) lines.emplace_back("GPUs", std::to_string(gpus));
  if (const auto wait = recorded_mean_wait(trace)) {
    lines.front().second += ", which records a mean wait of " + format_duration(Seconds{std::llround(*wait)});
  }
  for (const auto& note : simulation.notes) lines.emplace_back("Note", printable(note));
  return lines;
}

ReportSection overall_section(const Simulation& simulation) {
  ReportSection section{.title = "Overall (waits are in days:hours:minutes:seconds)",
                        .rows = {heading_of_runs(simulation)}};
  for (const auto& name : figure_names(simulation)) section.rows.push_back({name});
  for (const auto& run : simulation.runs) {
    const auto cells = figure_cells(run.statistics.overall);
    for (std::size_t place = 0; place < cells.size(); ++place) section.rows[place + 1].push_back(cells[place]);
  }
  if (simulation.runs.front().replay.start_ranges) add_start_ranges(simulation, section);
  if (std::ranges::none_of(simulation.runs, [](const ConfigRun& run) { return run.power.has_value(); })) return section;
  Cells saved{"Node-hours switched off"};
  Cells added{"Mean wait added by that"};
  for (const auto& run : simulation.runs) {
    const auto [hours, wait] = run.power.value_or(PowerFigures{});
    saved.push_back(fmt::format("{:.1f}", hours));
    added.push_back((wait < 0 ? "-" : "") + format_duration(Seconds{std::llround(std::abs(wait))}));
  }
  section.rows.insert(section.rows.end(), {std::move(saved), std::move(added)});
  return section;
}

ReportSection dropped_section(const Simulation& simulation) {
  std::map<DropReason, Cells> rows;
  for (std::size_t run = 0; run < simulation.runs.size(); ++run) {
    for (const auto& [reason, count] : simulation.runs[run].replay.dropped.by_reason()) {
      const auto [entry, is_new] = rows.try_emplace(reason, simulation.runs.size() + 1, "0");
      if (is_new) entry->second[0] = printable(fmt::format("{}, such as {}", describe(reason), count.example));
      entry->second[run + 1] = std::to_string(count.jobs);
    }
  }
  ReportSection section{.title = "Jobs that were dropped, because they"};
  if (!rows.empty()) section.rows.push_back(heading_of_runs(simulation));
  for (auto& [reason, cells] : rows) section.rows.push_back(std::move(cells));
  return section;
}

ReportSection group_section(const Simulation& simulation, Grouping grouping, std::size_t max_groups) {
  const bool several = simulation.runs.size() > 1;
  auto groups = across_runs(simulation, grouping);
  ReportSection section{
      .title = fmt::format("By {}", grouping == Grouping::by_size ? "size, in processors" : to_string(grouping)),
      .label_columns = several ? 2U : 1U};
  if (groups.size() > max_groups)
    section.title += fmt::format(" (the {} that used most, of {})", max_groups, groups.size());
  groups.resize(std::min(groups.size(), max_groups));
  const auto add_row = [&](std::string label, const std::string& config, Cells cells) {
    if (several) cells.insert(cells.begin(), printable(config));
    cells.insert(cells.begin(), std::move(label));
    section.rows.push_back(std::move(cells));
  };
  add_row("", "", figure_names(simulation));
  for (const auto& [name, runs] : groups) {
    auto label = name.empty() ? "(none)" : printable(name);
    for (std::size_t run = 0; run < runs.size(); ++run) {
      if (runs[run] != nullptr)
        add_row(std::exchange(label, ""), simulation.runs[run].config, figure_cells(*runs[run]));
    }
  }
  return section;
}

}  // namespace lanai::simulate

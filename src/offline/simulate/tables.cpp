#include "offline/simulate/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/text.hpp"

namespace lanai::simulate {
namespace {

using Cells = std::vector<std::string>;

Cells figure_names() {
  return {"Jobs", "Mean wait", "Median wait", "99% wait", "Longest wait", "Bounded slowdown", "Utilisation"};
}

Cells figure_cells(const Figures& figures) {
  return {std::to_string(figures.jobs),
          format_duration(Seconds{std::llround(figures.mean_wait)}),
          format_duration(figures.median_wait),
          format_duration(figures.p99_wait),
          format_duration(figures.max_wait),
          fmt::format("{:.2f}", figures.mean_bounded_slowdown),
          fmt::format("{:.2f}%", 100 * figures.utilisation)};
}

Cells heading_of_runs(const Study& study) {
  Cells heading{""};
  for (const auto& run : study.runs) heading.push_back(printable(run.config));
  return heading;
}

// Each group's figures in each run, where it has any. The order is the first run's, then the others'.
std::vector<std::pair<std::string, std::vector<const Figures*>>> across_runs(const Study& study, Grouping grouping) {
  std::vector<std::pair<std::string, std::vector<const Figures*>>> groups;
  std::unordered_map<std::string, std::size_t> places;
  for (std::size_t run = 0; run < study.runs.size(); ++run) {
    for (const auto& [name, figures] : study.runs[run].statistics.groups(grouping)) {
      const auto [entry, is_new] = places.try_emplace(name, groups.size());
      if (is_new) groups.emplace_back(name, study.runs.size());
      groups[entry->second].second[run] = &figures;
    }
  }
  return groups;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> preamble(const Study& study) {
  const auto& trace = study.trace;
  const auto records = std::ssize(trace.jobs) + trace.dropped.total();
  std::vector<std::pair<std::string, std::string>> lines{
      {"Log", printable(fmt::format("{} ({}, {})", trace.name, trace.format, counted(records, "job")))},
      {"Machine", printable(study.testbed.description)}};
  if (const auto wait = recorded_mean_wait(trace)) {
    lines.front().second += ", which records a mean wait of " + format_duration(Seconds{std::llround(*wait)});
  }
  for (const auto& note : study.notes) lines.emplace_back("Note", printable(note));
  return lines;
}

Table overall_table(const Study& study) {
  Table table{.title = "Overall (waits are in days:hours:minutes:seconds)", .rows = {heading_of_runs(study)}};
  for (const auto& name : figure_names()) table.rows.push_back({name});
  for (const auto& run : study.runs) {
    const auto cells = figure_cells(run.statistics.overall);
    for (std::size_t place = 0; place < cells.size(); ++place) table.rows[place + 1].push_back(cells[place]);
  }
  return table;
}

Table dropped_table(const Study& study) {
  std::map<Drop, Cells> rows;
  for (std::size_t run = 0; run < study.runs.size(); ++run) {
    for (const auto& [reason, count] : study.runs[run].replay.dropped.by_reason()) {
      const auto [entry, is_new] = rows.try_emplace(reason, study.runs.size() + 1, "0");
      if (is_new) entry->second[0] = printable(fmt::format("{}, such as {}", describe(reason), count.example));
      entry->second[run + 1] = std::to_string(count.jobs);
    }
  }
  Table table{.title = "Jobs that were dropped, because they"};
  if (!rows.empty()) table.rows.push_back(heading_of_runs(study));
  for (auto& [reason, cells] : rows) table.rows.push_back(std::move(cells));
  return table;
}

Table group_table(const Study& study, Grouping grouping, std::size_t most) {
  const bool several = study.runs.size() > 1;
  auto groups = across_runs(study, grouping);
  Table table{
      .title = fmt::format("By {}", grouping == Grouping::by_size ? "size, in processors" : to_string(grouping)),
      .label_columns = several ? 2U : 1U};
  if (groups.size() > most) table.title += fmt::format(" (the {} that used most, of {})", most, groups.size());
  groups.resize(std::min(groups.size(), most));
  const auto add_row = [&](std::string label, const std::string& config, Cells cells) {
    if (several) cells.insert(cells.begin(), printable(config));
    cells.insert(cells.begin(), std::move(label));
    table.rows.push_back(std::move(cells));
  };
  add_row("", "", figure_names());
  for (const auto& [name, runs] : groups) {
    auto label = name.empty() ? "(none)" : printable(name);
    for (std::size_t run = 0; run < runs.size(); ++run) {
      if (runs[run] != nullptr) add_row(std::exchange(label, ""), study.runs[run].config, figure_cells(*runs[run]));
    }
  }
  return table;
}

}  // namespace lanai::simulate

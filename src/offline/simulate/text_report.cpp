#include <fmt/core.h>

#include <limits>

#include "base/text_table.hpp"
#include "offline/simulate/report_sections.hpp"
#include "offline/simulate/reports.hpp"

namespace lanai::simulate {
namespace {

constexpr std::size_t heaviest_users = 10;

std::string section_text(const ReportSection& section) {
  if (section.rows.empty()) return "";
  std::vector<TextTable::Column> columns;
  while (columns.size() < section.rows.front().size())
    columns.push_back({.is_left_aligned = columns.size() < section.label_columns, .before = "  "});
  auto table = TextTable::verbatim(std::move(columns));
  table.line("\n" + section.title);
  for (const auto& row : section.rows) table.row(row);
  return table.str();
}

}  // namespace

std::string text_report(const Simulation& simulation, Users users) {
  std::string text;
  for (const auto& [label, line] : preamble(simulation)) text += fmt::format("{:<9}{}\n", label + ':', line);
  text += section_text(overall_section(simulation)) + section_text(dropped_section(simulation));
  for (const auto grouping : groupings) {
    const bool is_cut = grouping == Grouping::by_user && users == Users::heaviest;
    text += section_text(
        group_section(simulation, grouping, is_cut ? heaviest_users : std::numeric_limits<std::size_t>::max()));
  }
  return text;
}

}  // namespace lanai::simulate

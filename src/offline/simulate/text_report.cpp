#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "offline/simulate/reports.hpp"
#include "offline/simulate/tables.hpp"

namespace lanai::simulate {
namespace {

constexpr std::size_t heaviest_users = 10;

// Its characters, which is to say the bytes that do not go on with another.
std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80; }));
}

void write_columns(const Table& table, std::string& text) {
  if (table.rows.empty()) return;
  std::vector<std::size_t> widths(table.rows.front().size());
  for (const auto& row : table.rows) {
    for (std::size_t place = 0; place < row.size(); ++place)
      widths[place] = std::max(widths[place], width_of(row[place]));
  }
  text += fmt::format("\n{}\n", table.title);
  for (const auto& row : table.rows) {
    for (std::size_t place = 0; place < row.size(); ++place) {
      const std::string gap(widths[place] - width_of(row[place]), ' ');
      text += "  " + (place < table.label_columns ? row[place] + gap : gap + row[place]);
    }
    text += '\n';
  }
}

}  // namespace

std::string text_report(const Study& study, Users users) {
  std::string text;
  for (const auto& [label, line] : preamble(study)) text += fmt::format("{:<9}{}\n", label + ':', line);
  write_columns(overall_table(study), text);
  write_columns(dropped_table(study), text);
  for (const auto grouping : groupings) {
    const bool few = grouping == Grouping::by_user && users == Users::heaviest;
    write_columns(group_table(study, grouping, few ? heaviest_users : std::numeric_limits<std::size_t>::max()), text);
  }
  return text;
}

}  // namespace lanai::simulate

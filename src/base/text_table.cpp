#include "base/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"

namespace lanai {
namespace {

// Counts the bytes that are not UTF-8 continuation bytes.
std::size_t character_count(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80; }));
}

std::string padded_by_characters(const std::string& cell, const TextTable::Column& column) {
  const std::string gap(column.width - character_count(cell), ' ');
  return column.is_left_aligned ? cell + gap : gap + cell;
}

// On a terminal, an East Asian character takes two places. A column that is measured in bytes has room for both.
std::string padded_for_terminal(const std::string& cell, const TextTable::Column& column) {
  return column.is_left_aligned ? fmt::format("{:<{}}", cell, column.width) : fmt::format("{:>{}}", cell, column.width);
}

}  // namespace

TextTable::TextTable(const std::vector<int>& widths) {
  for (const int width : widths)
    columns_.push_back({static_cast<std::size_t>(std::abs(width)), width < 0, columns_.empty() ? "" : " "});
}

TextTable TextTable::verbatim(std::vector<Column> columns) {
  TextTable table;
  table.columns_ = std::move(columns);
  table.is_verbatim_ = true;
  return table;
}

void TextTable::row(const std::vector<std::string>& cells) {
  auto& added = rows_.emplace_back();
  for (std::size_t index = 0; index < cells.size(); ++index) {
    if (index >= columns_.size()) {
      added.rest += " " + cells[index];
      continue;
    }
    const auto& cell = added.cells.emplace_back(is_verbatim_ ? cells[index] : as_field(cells[index]));
    auto& width = columns_[index].width;
    width = std::max(width, is_verbatim_ ? character_count(cell) : cell.size());
  }
}

std::string TextTable::str() const {
  const auto padded = is_verbatim_ ? padded_by_characters : padded_for_terminal;
  std::string text;
  for (const auto& [cells, rest] : rows_) {
    std::string printed;
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const auto& column = columns_[index];
      printed += column.before + padded(cells[index], column) + column.after;
    }
    printed += rest;
    if (!is_verbatim_ && !cells.empty()) printed.erase(printed.find_last_not_of(' ') + 1);
    text += printed + '\n';
  }
  return text;
}

void TextTable::print() const { fmt::print("{}", str()); }

}  // namespace lanai

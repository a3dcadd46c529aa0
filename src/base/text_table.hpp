// Lays out rows of text in aligned columns. Every command's tables and the simulator's report are printed with it.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace lanai {

// Each column is as wide as its longest cell, and never narrower than its given width.
class TextTable {
 public:
  struct Column {
    std::size_t width = 0;
    bool is_left_aligned = false;
    std::string before;  // printed in front of each cell of the column
    std::string after;
  };

  // A table that scripts can split at blanks, as they do Maui's. One blank separates the columns, each cell is made
  // one word by as_field(), and no row ends in a blank. A negative width aligns its column to the left.
  explicit TextTable(const std::vector<int>& widths);
  // A table whose cells are printed unchanged.
  static TextTable verbatim(std::vector<Column> columns);

  // Cells beyond the last column are appended unchanged and unaligned, each after a blank.
  void row(const std::vector<std::string>& cells);
  // Adds a line that is not divided into columns.
  void line(std::string text = "") { rows_.push_back({{}, std::move(text)}); }
  [[nodiscard]] std::string str() const;
  // Prints str() on the standard output.
  void print() const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string rest;
  };

  TextTable() = default;

  std::vector<Column> columns_;
  std::vector<Row> rows_;
  bool is_verbatim_ = false;
};

}  // namespace lanai

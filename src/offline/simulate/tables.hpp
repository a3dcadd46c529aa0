// A study's figures as tables of words, for the terminal and the page alike.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "offline/simulate/study.hpp"

namespace lanai::simulate {

// Its text is printable.
struct Table {
  std::string title;
  std::size_t label_columns = 1;               // the rest hold numbers
  std::vector<std::vector<std::string>> rows;  // the first is the heading
};

// The log, the machine, and the notes.
std::vector<std::pair<std::string, std::string>> preamble(const Study& study);
// A column for each configuration.
Table overall_table(const Study& study);
// Without rows if nothing was dropped.
Table dropped_table(const Study& study);
// A row for each group and configuration. Only the first `most` groups are listed.
Table group_table(const Study& study, Grouping grouping, std::size_t most);

}  // namespace lanai::simulate

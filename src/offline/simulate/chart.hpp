// Charts as SVG, for a page whose style sheet colours the classes s0 to s7.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanai::simulate {

inline constexpr std::size_t series_colours = 8;

// Its text is markup already.
struct Chart {
  std::string title;
  std::string_view unit;                    // follows each number on the upright axis
  std::vector<std::string> labels;          // along the bottom
  std::vector<std::vector<double>> series;  // all of one length, and none negative
};

// Each value is the mean of an equal part of the width. The labels are spread from one end to the other.
std::string line_chart(const Chart& chart);
// A cluster of bars for each label.
std::string bar_chart(const Chart& chart);

}  // namespace lanai::simulate

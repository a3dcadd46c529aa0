// Draws line and bar charts as inline SVG, for the HTML report of `lanai simulate`. Series n gets the CSS class
// "s" + (n mod series_colours), which the page's style sheet must colour.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanai::simulate {

inline constexpr std::size_t series_colours = 8;

// The title, unit and labels are copied into the SVG unescaped, so they must be valid markup.
struct Chart {
  std::string title;
  std::string_view unit;                    // printed after each number on the y axis
  std::vector<std::string> labels;          // of the x axis
  std::vector<std::vector<double>> series;  // all have the same length, and no value is negative
};

// The x axis is divided into equal intervals, one for each value, and the value is drawn at its interval's middle.
// The labels are spaced evenly from the left end of the axis to the right end.
std::string line_chart(const Chart& chart);
// Draws a group of bars for each label, with one bar for each series.
std::string bar_chart(const Chart& chart);

}  // namespace lanai::simulate

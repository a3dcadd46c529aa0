// The contents of the simulator's report, as titled tables of formatted cells. The text report and the HTML report
// both lay out these sections.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "offline/simulate/simulation.hpp"

namespace lanai::simulate {

// All of its text has been through printable(), so it is safe on a terminal.
struct ReportSection {
  std::string title;
  std::size_t label_columns = 1;               // the columns on the left that hold names; the others hold numbers
  std::vector<std::vector<std::string>> rows;  // the first row is the heading
};

// The labelled lines that open the report: the log, the cluster, and each note.
std::vector<std::pair<std::string, std::string>> preamble(const Simulation& simulation);
// The statistics of all jobs, with a column for each configuration.
ReportSection overall_section(const Simulation& simulation);
// How many jobs were left out of the replay for each reason. Has no rows if none were.
ReportSection dropped_section(const Simulation& simulation);
// A row for each class, size or user under each configuration. Only the first `max_groups` groups are listed.
ReportSection group_section(const Simulation& simulation, Grouping grouping, std::size_t max_groups);

}  // namespace lanai::simulate

// Formats the results of `lanai simulate` as text, CSV and HTML. The names of the CSV columns are a public interface.
#pragma once

#include <string>

#include "offline/simulate/simulation.hpp"

namespace lanai::simulate {

// Which users the text report lists: the ten that used the most processor time, or all.
enum class Users : bool { heaviest, all };

std::string text_report(const Simulation& simulation, Users users = Users::heaviest);
// A row for each job that ran, under each configuration. Times are in seconds from Trace::origin.
std::string csv_report(const Simulation& simulation);
// A self-contained page with tables and charts, and no script.
std::string html_report(const Simulation& simulation);

}  // namespace lanai::simulate

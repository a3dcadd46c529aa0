// A study, written out. The names of JSON's fields and CSV's columns are a public interface.
#pragma once

#include <string>

#include "offline/simulate/study.hpp"

namespace lanai::simulate {

enum class Users : bool { heaviest, all };

std::string text_report(const Study& study, Users users = Users::heaviest);
std::string json_report(const Study& study);
// A row for each job that ran. Times are as the log counts them.
std::string csv_report(const Study& study);
// One page that needs no other file, and has no script.
std::string html_report(const Study& study);

}  // namespace lanai::simulate

// Reports as JSON, and back. The field names are a public interface.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/diagnostic.hpp"
#include "protocol/job_report.hpp"

namespace lanai {

// An answer of the API: a report and its circumstances, in one object.
template <typename Report>
struct Answer {
  Circumstances circumstances;
  Report report;
};

struct Failure {
  std::string error;

  LANAI_FIELDS(error)
};

struct ParameterReport {
  std::string name;
  std::string status;
  std::string text;

  LANAI_FIELDS(name, status, text)
};

// Defined for the types that commands and the API exchange.
template <typename Value>
std::string to_json(const Value& value);
// Throws Error, naming the field, if the text is not such a value.
template <typename Value>
Value from_json(std::string_view text);

// The names of a JobSummary's fields.
std::vector<std::string> job_field_names();
// Those that are named, in that order. Throws Error for a name that is not a field's.
Named<Cell> cells_of(const JobSummary& job, const std::vector<std::string>& names);
// For a line of text: without quotes, a list's items parted by commas, and - for nothing.
std::string plain_text(const Cell& cell);

}  // namespace lanai

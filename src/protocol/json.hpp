// Reports as JSON, and back. The field names are a public interface.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "config/diagnostic.hpp"
#include "protocol/job_report.hpp"

namespace lanai {

// An answer of the API: a report and its circumstances, in one object.
template <typename Report>
struct Answer {
  Circumstances circumstances;
  Report report;

  LANAI_FIELDS(LANAI_INLINE(circumstances), LANAI_INLINE(report))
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

// One finding of `lanai check-config`.
struct DiagnosticReport {
  std::string file;
  std::int64_t line = 0;  // 0 for the file as a whole
  std::string severity;   // note, warning or error
  std::string message;
  bool unsafe = false;  // Maui enforced this line, and Lanai would not

  LANAI_FIELDS(file, line, severity, message, unsafe)
};

// As a list of DiagnosticReport.
std::string to_json(const Diagnostics& diagnostics);

// The names of a JobSummary's fields.
std::vector<std::string> job_field_names();
// Those that are named, in that order. Throws Error for a name that is not a field's.
Named<Cell> cells_of(const JobSummary& job, const std::vector<std::string>& names);
// For a line of text: without quotes, a list's items parted by commas, and - for nothing.
std::string plain_text(const Cell& cell);

}  // namespace lanai

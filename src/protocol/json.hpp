// What commands and the daemon need, besides the reports themselves, to exchange JSON: the envelope of an answer, the
// body of an error, and access to a job's fields by name. The field names are a public interface.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "protocol/job_report.hpp"

namespace lanai {

// A successful answer of the API. In JSON, the fields of both members are in one object.
template <typename Report>
struct Answer {
  AnswerContext answer_context;
  Report report;

  LANAI_FIELDS(LANAI_INLINE(answer_context), LANAI_INLINE(report))
};

// The body of an answer that has an error status.
struct Failure {
  std::string error;

  LANAI_FIELDS(error)
};

// The names of a JobSummary's fields.
std::vector<std::string> job_field_names();
// The job's fields that `names` lists, in that order. Throws Error for a name that is not a field's.
Named<Cell> cells_of(const JobSummary& job, const std::vector<std::string>& names);
// The value for a line of text: without quotes, with commas between the items of a list, and "-" if it is empty.
std::string plain_text(const Cell& cell);

}  // namespace lanai

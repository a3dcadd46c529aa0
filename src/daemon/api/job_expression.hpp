// Finds the jobs that a command's job expression selects. The expression is an id, a list of ids separated by commas, a
// whole array, a regular expression, or ALL.
#pragma once

#include <string_view>
#include <vector>

#include "model/snapshot.hpp"

namespace lanai {

struct JobSelection {
  std::vector<JobIndex> jobs;
  bool by_id = false;   // the expression listed ids, and was not a pattern, ALL or a single whole array
  std::string unknown;  // if only some ids of a list name a job: the first that names none
};

// Whether the expression is an array's id, such as 12[] or 12[].head.
bool is_whole_array(std::string_view expression);

// An id wins over a pattern: 12[34] is a job of array 12 if there is such an array, and jobs 123 and 124 otherwise.
// Only ids pick finished jobs. A pattern must match a job's whole short id, or with `unanchored` any part of it. Throws
// Error if the expression is needed as a pattern and is not a valid one.
JobSelection select_jobs(const Snapshot& cluster, std::string_view expression, bool unanchored);

}  // namespace lanai

// Words for limits and fairshare.
#pragma once

#include <string>

#include "explain/view.hpp"

namespace lanai {

// With its numbers, its line, and the jobs that fill it.
std::string describe_limit(const View& view, JobIndex index, const OverLimit& over);
// Without numbers that change.
std::string name_limit(const OverLimit& over);
// The JOB of MAXJOB, and how many of a meter's units make one of its own.
std::pair<std::string_view, Amount> limit_word(const Measure& measure);
// "violates active HARD MAXJOB limit of 2 for user alice  (R: 1, U: 2)"
std::string limit_in_mauis_words(const OverLimit& over);

std::string describe_cap(const OverShare& over);
// How the job's credentials stand against the targets that count for its priority. May be empty.
std::string describe_shares(const View& view, JobIndex index);

}  // namespace lanai

// Words the verdicts on throttling limits (MAXJOB, MAXPROC, ...) and fairshare, for checkjob, showq -b and jobs'
// pending reasons.
#pragma once

#include <string>

#include "explain/view.hpp"

namespace lanai {

// Sentences for checkjob: the usage, the limit and its configuration line, the jobs that count against the limit, and
// when this job can start.
std::string describe_limit(const View& view, JobIndex index, const OverLimit& over);
// A phrase for the pending reason: "over the limit of 2 jobs for user alice". Leaves out the usage, which keeps
// changing.
std::string name_limit(const OverLimit& over);
// Returns the suffix of the limit's parameter ("JOB" for MAXJOB), and the divisor that converts an internal amount to
// the parameter's unit (bytes to megabytes for MAXMEM).
std::pair<std::string_view, Amount> limit_word(const Measure& measure);
// Maui's message, which scripts parse: "violates active HARD MAXJOB limit of 2 for user alice  (R: 1, U: 2)". R is the
// amount requested and U the amount in use.
std::string limit_in_mauis_words(const OverLimit& over);

// Sentences for checkjob on a job that a fairshare cap blocks.
std::string describe_cap(const OverShare& over);
// A sentence that compares the usage of the job's credentials with the fairshare targets that affect its priority.
// Empty if no target does.
std::string describe_shares(const View& view, JobIndex index);

}  // namespace lanai

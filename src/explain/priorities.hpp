// What each waiting job's priority is made of.
#pragma once

#include "explain/policy_report.hpp"
#include "explain/view.hpp"

namespace lanai {

// `usage` is what the View's pass had. With a partition, only the jobs that may use it are listed.
PriorityReport report_priorities(const View& view, const UsageBook& usage, Name partition);

}  // namespace lanai

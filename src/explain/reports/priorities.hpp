// What each waiting job's priority is made of.
#pragma once

#include "explain/view.hpp"
#include "protocol/policy_report.hpp"

namespace lanai {

// `usage` is what the View's pass had. With a partition, only the jobs that may use it are listed.
PriorityReport report_priorities(const View& view, const FairshareUsage& usage, Name partition);

}  // namespace lanai

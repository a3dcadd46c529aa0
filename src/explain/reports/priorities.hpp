// Builds the report of diagnose -p, which breaks each waiting job's priority down into its components and factors.
#pragma once

#include "explain/view.hpp"
#include "protocol/policy_report.hpp"

namespace lanai {

// `usage` must be the fairshare usage that the View's pass ran with. If `partition` is not empty, only the jobs that
// may use that partition are listed.
PriorityReport report_priorities(const View& view, const FairshareUsage& usage, Name partition);

}  // namespace lanai

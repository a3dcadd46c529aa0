// What the history is told of the runs that have ended.
#pragma once

#include "sched/accounting/accountant.hpp"

namespace lanai {

// The ledger has not yet been settled with the read.
std::vector<RunRecord> records_of(const UsageUpdate& usage_update, const SchedulerState& state);

}  // namespace lanai

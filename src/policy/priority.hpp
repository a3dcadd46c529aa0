// Waiting credit, and the priority that it earns.
#pragma once

#include <cstdint>

#include "config/config.hpp"
#include "model/ledger.hpp"

namespace lanai {

// The time that the job has waited, less its pauses.
Seconds waiting_credit(const Job& job, const CreditPause& pause, Instant now);
std::int64_t priority_of(Seconds credit, const PriorityConfig& config);

// Whether a job with this verdict earns credit while it waits.
bool earns_credit(const Job& job, const Verdict& verdict, const JobRecord& record, Accrual accrual);
// Begins or ends a pause. Credit already earned is never lost.
void set_earning(const Job& job, CreditPause& pause, bool earning, Instant now);

}  // namespace lanai

// Carries over what Maui knew of each job: holds, priority, QOS, waiting credit and suspension.
#pragma once

#include "migrate/legacy.hpp"
#include "migrate/source.hpp"

namespace lanai::migrate {

// Returns whether it added a job.
bool read_job(const Entry& entry, Legacy& legacy);

void inherit_jobs(const Legacy& legacy, const Snapshot& cluster, const Config& config, const Ledger& ledger,
                  Instant now, Inheritance& inheritance);

}  // namespace lanai::migrate

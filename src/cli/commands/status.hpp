// The summary of the cluster and of the scheduler's health, which both `lanai status` and `diagnose -S` print.
#pragma once

#include <cstdint>

#include "protocol/control_report.hpp"

namespace lanai::commands {

// `now` is the daemon's time, in seconds since 1970.
void print_status(const StatusReport& status, std::int64_t now);

}  // namespace lanai::commands

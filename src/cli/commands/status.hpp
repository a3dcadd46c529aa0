// The one screen that `lanai status` and `diagnose -S` share.
#pragma once

#include "protocol/control_report.hpp"

namespace lanai::commands {

void print_status(const StatusReport& status, std::int64_t now);

}  // namespace lanai::commands

// Hands a command's orders to the loop, and waits for their outcomes.
#pragma once

#include <variant>

#include "daemon/api/exchange.hpp"
#include "daemon/loop/job_command.hpp"
#include "protocol/control_report.hpp"

namespace lanai {

// It goes on for as long as the resource manager takes orders. To cancel all the jobs of an array is one order, for the
// array itself. Orders beyond `at_most` are not placed, and their ids are in the report's `remaining`.
JobCommandReport dispatch_orders(const Exchange& exchange, const View& view, std::span<const JobIndex> jobs,
                                 const std::variant<JobAction, ManualStart>& wish, std::int64_t at_most = unlimited);

}  // namespace lanai

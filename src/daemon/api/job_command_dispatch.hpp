// Carries out one user's canceljob, runjob or mjobctl on any number of jobs: submits a JobCommand for each to the loop,
// in batches, and collects the results into one report.
#pragma once

#include "daemon/api/exchange.hpp"
#include "daemon/loop/job_command.hpp"
#include "protocol/control_report.hpp"

namespace lanai {

// Goes on for as long as the resource manager answers. Cancelling all the jobs of an array takes one command, for the
// array itself. Commands beyond the first `at_most` are not submitted, and their ids are in the report's `remaining`.
JobCommandReport dispatch_job_commands(const Exchange& exchange, const View& view, std::span<const JobIndex> jobs,
                                       const JobCommand::Action& action, std::int64_t at_most = unlimited);

}  // namespace lanai

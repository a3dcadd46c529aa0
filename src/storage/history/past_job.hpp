// What became of a job that is over, in words and as checkjob's report.
#pragma once

#include "protocol/job_report.hpp"
#include "storage/run_table.hpp"

namespace lanai::history {

// "node01, node02, node03 and 5 more".
std::string some_nodes(const std::vector<std::string_view>& nodes);
// "after 1:02:03, with exit status 0".
std::string ending_of(const RunRecord& run);

// The latest job of that id, with or without its server. Nothing if none is over.
std::optional<JobDetail> find_past_job(const sqlite::Database& database, std::string_view id);

}  // namespace lanai::history

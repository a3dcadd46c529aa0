// The runs that have ended, their daily sums, and reports from those.
#pragma once

#include "base/local_time.hpp"
#include "protocol/history_report.hpp"
#include "storage/run_table.hpp"

namespace lanai::history {

class UsageWriter {
 public:
  explicit UsageWriter(const sqlite::Database& database);

  // A run that it has already is counted once, with its later end. Returns whether anything has changed.
  bool add(const RunRecord& run);

 private:
  void add_to_days(const RunRecord& run, std::int64_t sign);

  RunWriter runs_;
  sqlite::Statement find_;
  sqlite::Statement remove_;
  sqlite::Statement sum_;
};

struct UsageQuery {
  std::vector<std::string> by{"user"};  // user, group, account, class, qos, project, day, month
  Day first;
  Day last;
  std::string user;                // empty for all
  std::int64_t project_level = 0;  // 0 for whole names
  bool charges_suspended = false;
  bool levelled = false;
};

// Throws Error for what cannot be summed by.
UsageReport sum_usage(const sqlite::Database& database, const UsageQuery& query);
// With a line of headings.
std::string usage_as_csv(const UsageReport& report);

}  // namespace lanai::history

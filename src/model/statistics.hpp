// Statistics of the jobs that have ended: the totals that showstats prints, and the lines of Maui's daily statistics
// file. Both are part of the SchedulerState.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "base/record.hpp"
#include "base/time.hpp"
#include "model/credentials.hpp"

namespace lanai {

// Sums and maxima over one credential's ended jobs. Times are in seconds. Run time includes suspensions.
struct JobStatistics {
  std::int64_t jobs = 0;
  std::int64_t successes = 0;  // jobs that ended by themselves, and were not deleted or killed
  double requested = 0;        // sum of processors x walltime
  double dedicated = 0;        // sum of processors x run time
  double used = 0;             // sum of CPU time
  double wait = 0;             // sum of eligible time
  double longest_wait = 0;
  double expansion = 0;  // sum of (eligible time + run time) / walltime
  double largest_expansion = 0;
  double accuracy = 0;        // sum of min(run time / walltime, 1)
  std::int64_t bypasses = 0;  // how often backfill passed these jobs
  std::int64_t most_bypasses = 0;

  LANAI_FIELDS(jobs, successes, requested, dedicated, used, wait, longest_wait, expansion, largest_expansion, accuracy,
               bypasses, most_bypasses)

  friend bool operator==(const JobStatistics&, const JobStatistics&) = default;
};
using JobStatisticsByCredential = std::unordered_map<Credential, JobStatistics, OwnHash>;

// One job's line for the daily statistics file. The SchedulerState keeps it until it has been written.
struct StatisticsLine {
  Instant made;  // decides which day's file gets the line
  std::string text;

  LANAI_FIELDS(made, text)

  friend bool operator==(const StatisticsLine&, const StatisticsLine&) = default;
};

}  // namespace lanai

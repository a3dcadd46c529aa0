// What the jobs that have ended add up to.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "base/time.hpp"
#include "model/credentials.hpp"

namespace lanai {

// Sums over one credential's jobs, and the worst of them. Times are in seconds.
struct JobStatistics {
  std::int64_t jobs = 0;
  std::int64_t successes = 0;
  double requested = 0;  // these three are times processors
  double dedicated = 0;
  double used = 0;
  double wait = 0;
  double longest_wait = 0;
  double expansion = 0;
  double largest_expansion = 0;
  double accuracy = 0;  // the part of its walltime that each ran for
  std::int64_t bypasses = 0;
  std::int64_t most_bypasses = 0;

  friend bool operator==(const JobStatistics&, const JobStatistics&) = default;
};
using JobStatisticsByCredential = std::unordered_map<Credential, JobStatistics, OwnHash>;

// A job's record for the daily statistics file. The SchedulerState keeps it until the file has it.
struct StatisticsLine {
  Instant made;  // decides the file
  std::string text;

  friend bool operator==(const StatisticsLine&, const StatisticsLine&) = default;
};

}  // namespace lanai

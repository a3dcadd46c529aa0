// WaitModel: what Lanai has learned about how long jobs wait at this site. It is part of the SchedulerState, and gives
// the start ranges that showstart prints; see sched/ranges/. It never affects scheduling.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/record.hpp"

namespace lanai {

// One number for each end of a start range.
struct ForEachBound {
  double median = 0;
  double high = 0;  // the 90th percentile

  LANAI_FIELDS(median, high)

  friend bool operator==(const ForEachBound&, const ForEachBound&) = default;
};

// How often the range that a job got when it began to wait has held.
struct RangeCounts {
  std::int64_t jobs = 0;    // that got a range, and have started
  std::int64_t by_p50 = 0;  // of those, the jobs that started by the first time of the range
  std::int64_t by_p90 = 0;  // and by the second

  LANAI_FIELDS(jobs, by_p50, by_p90)

  friend bool operator==(const RangeCounts&, const RangeCounts&) = default;
};

// ln(wait) = sum of weight x feature + offset
struct WaitModel {
  std::vector<ForEachBound> weights;  // by feature; empty until a job has been learned from
  ForEachBound first_offset;          // for a job that has just begun to wait
  ForEachBound later_offset;          // for any other
  std::int64_t learned_jobs = 0;
  RangeCounts counts;

  LANAI_FIELDS(weights, first_offset, later_offset, learned_jobs, counts)

  friend bool operator==(const WaitModel&, const WaitModel&) = default;
};
using WaitModelPtr = std::shared_ptr<const WaitModel>;

}  // namespace lanai

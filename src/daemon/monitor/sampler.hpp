// Sampler writes the samples from which the dashboard draws its graphs into history.db: figures of the cluster and its
// classes, of the scheduler's load, of each node and of each running job, each group at its configured interval.
#pragma once

#include "daemon/monitor/metrics/gauges.hpp"
#include "storage/sqlite.hpp"

namespace lanai {

class Sampler {
 public:
  // Takes the samples that are due. While no resource manager answers, only the scheduler's own load is sampled.
  void sample(const sqlite::Database& database, const Observation& observation);
  [[nodiscard]] SteadyTime next_due(const HistoryConfig& config) const;

 private:
  // When one group of samples was last taken. An interval of 0 turns the group off.
  class Timer {
   public:
    [[nodiscard]] SteadyTime due(Seconds interval) const;
    // Returns whether the group is due, and if so restarts the interval.
    bool expire(Seconds interval, SteadyTime now);

   private:
    std::optional<SteadyTime> last_;
  };

  void sample_scheduler(const sqlite::Database& database, const Observation& observation);

  Timer queues_;
  Timer nodes_;
  Timer jobs_;
  LoadTotals last_load_;
  std::optional<SteadyTime> last_load_at_;
};

}  // namespace lanai

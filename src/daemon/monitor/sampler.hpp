// Notes the figures of the cluster, the scheduler, the nodes and the jobs, each kind at its interval.
#pragma once

#include "daemon/monitor/metrics/gauges.hpp"
#include "storage/sqlite.hpp"

namespace lanai {

class Sampler {
 public:
  // Takes those that are due. Of a cluster that cannot be read, it takes none.
  void sample(const sqlite::Database& database, const Observation& observation);
  [[nodiscard]] SteadyTime next_due(const HistoryConfig& config) const;

 private:
  void sample_scheduler(const sqlite::Database& database, const Observation& observation);

  std::array<SteadyTime, 3> taken_{};  // of queues, nodes and jobs
  LoadTotals last_load_;
  std::optional<SteadyTime> last_load_at_;
};

}  // namespace lanai

// The present queue, run forward by the daemon's own pass under virtual time. No new job arrives.
#pragma once

#include <map>

#include "sched/accounting/accountant.hpp"
#include "sched/pass.hpp"
#include "sim/simulated_cluster.hpp"

namespace lanai::advise {

// It is not known beforehand, and jobs on its nodes are requeued if they can be.
struct Outage {
  std::vector<Name> nodes;
  Window time;
};

struct Scenario {
  std::shared_ptr<const Config> config;
  SchedulerState state;
  Outage outage;
};

class QueueProjection {
 public:
  struct Interruption {
    Instant at;
    JobAction act;
    std::optional<Instant> restart;
  };

  QueueProjection(const Snapshot& cluster, Scenario scenario, Instant now, sim::SimulatedCluster::RunTime run_time);
  QueueProjection(const QueueProjection&) = delete;
  QueueProjection& operator=(const QueueProjection&) = delete;

  // When it will next have a pass; `end_of_time` once nothing more can start.
  [[nodiscard]] Instant next() const { return now_; }
  void step();

  // By job, the first of each.
  [[nodiscard]] const std::unordered_map<std::string, Instant>& starts() const { return starts_; }
  [[nodiscard]] const std::map<std::string, Interruption>& interruptions() const { return interruptions_; }

 private:
  std::shared_ptr<const Snapshot> read();
  void interrupt(const Job& job, JobAction act);
  void note_restart(const Job& job);
  [[nodiscard]] Instant next_after(const Snapshot& cluster, const Plan& plan);

  Scenario scenario_;
  Instant now_;
  Instant last_progress_;
  Scheduler scheduler_;
  Accountant accountant_;
  sim::SimulatedCluster manager_;
  std::shared_ptr<const NodeList> nodes_in_outage_;
  std::unordered_map<std::string, Instant> starts_;
  std::map<std::string, Interruption> interruptions_;
};

}  // namespace lanai::advise

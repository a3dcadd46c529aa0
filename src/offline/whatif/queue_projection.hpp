// Simulates the future of the present queue for `lanai whatif`, by running the daemon's own scheduling pass against a
// simulated cluster under virtual time. No new jobs arrive.
#pragma once

#include <map>

#include "sched/accounting/accountant.hpp"
#include "sched/pass.hpp"
#include "sim/simulated_cluster.hpp"

namespace lanai::advise {

// Nodes that go down without warning for a period. Jobs that are running on them are requeued if they are rerunnable,
// and otherwise cancelled.
struct Outage {
  std::vector<Name> nodes;
  Window time;
};

// The conditions to simulate. An outage with no nodes means that there is none.
struct Scenario {
  std::shared_ptr<const Config> config;
  SchedulerState state;
  Outage outage;
};

class QueueProjection {
 public:
  // A job was preempted, requeued or cancelled. `restart` is when it ran again; null if it did not.
  struct Interruption {
    Instant at;
    JobAction action;
    std::optional<Instant> restart;
  };

  // `run_time` says how long each job runs in the simulation.
  QueueProjection(const Snapshot& cluster, Scenario scenario, Instant now, sim::SimulatedCluster::RunTime run_time);
  QueueProjection(const QueueProjection&) = delete;
  QueueProjection& operator=(const QueueProjection&) = delete;

  // The virtual time of the next pass; `end_of_time` once no more jobs can start.
  [[nodiscard]] Instant next() const { return now_; }
  // Runs one pass at next(), and carries out its plan.
  void step();

  // Each job's first start and first interruption so far, by job id.
  [[nodiscard]] const std::unordered_map<std::string, Instant>& starts() const { return starts_; }
  [[nodiscard]] const std::map<std::string, Interruption>& interruptions() const { return interruptions_; }

 private:
  std::shared_ptr<const Snapshot> poll();
  void interrupt(const Job& job, JobAction action);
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

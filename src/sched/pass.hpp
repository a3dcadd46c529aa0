// The scheduling pass: from a Snapshot of the cluster, the stored state and the time, it decides which jobs start, get
// reservations or are preempted, and returns that as a Plan. It is deterministic and does no I/O. The daemon, `plan`,
// `simulate` and the tests all call it.
#pragma once

#include <memory>

#include "model/plan.hpp"

namespace lanai {

struct Config;

// Keeps a PassCache between passes. The Plan always equals the one that a new Scheduler would return; it is only
// computed faster when the Snapshot shares node and job objects with the previous one.
class Scheduler {
 public:
  explicit Scheduler(std::shared_ptr<const Config> config);
  Scheduler(Scheduler&& other) noexcept;
  Scheduler& operator=(Scheduler&& other) noexcept;
  ~Scheduler();

  Plan schedule(const Snapshot& cluster, const SchedulerState& state, Instant now);

 private:
  struct Caches;

  std::shared_ptr<const Config> config_;
  std::unique_ptr<Caches> caches_;
};

}  // namespace lanai

// The scheduling pass. It is deterministic and does no I/O; the daemon, `plan`, `simulate` and the tests all call it.
#pragma once

#include <memory>

#include "config/config.hpp"
#include "model/plan.hpp"

namespace lanai {

// Keeps a PassCache from pass to pass. The result is always that of a Scheduler made for the occasion; it only comes
// sooner where the Snapshot shares its nodes and jobs with the one before.
class Scheduler {
 public:
  explicit Scheduler(std::shared_ptr<const Config> config);
  Scheduler(Scheduler&& other) noexcept;
  Scheduler& operator=(Scheduler&& other) noexcept;
  ~Scheduler();

  Plan schedule(const Snapshot& cluster, const SchedulerState& state, Instant now);

 private:
  struct Memory;

  std::shared_ptr<const Config> config_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace lanai

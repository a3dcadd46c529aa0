// The state updates for the commands `sethold`, `releasehold` and `setspri`. These holds are Lanai's own, stored in the
// job's record, and are separate from the resource manager's.
#pragma once

#include <functional>
#include <span>

#include "model/scheduler_state.hpp"
#include "model/snapshot.hpp"

namespace lanai {

struct HoldKinds {
  bool user = false;
  bool system = false;
  bool batch = false;
  bool deferral = false;  // can be released, not set

  friend bool operator==(const HoldKinds&, const HoldKinds&) = default;
};

inline constexpr HoldKinds all_holds{true, true, true, true};

struct HoldChange {
  bool release = false;  // false to set the holds
  HoldKinds kinds;
  Name by;  // the user who gave the command
};

// Setting adds to the holds that a job has. Releasing a deferral or batch hold also clears the job's failed starts, and
// the failure records of the nodes that it failed on.
// `shown` returns a job's record as users currently see it, or null. That record may have a deferral or batch hold that
// was planned but not stored, as when the scheduler is stopped.
StateUpdate change_holds(const HoldChange& change, std::span<const Job* const> jobs, const SchedulerState& state,
                         Instant now, const std::function<const JobRecord*(const Job&)>& shown = {});

// A value of 0 removes the system priority.
StateUpdate set_system_priority(SystemPriority priority, std::span<const Job* const> jobs, const SchedulerState& state);

// Whether an administrator has released the job from a batch hold for being too large, having several parts or running
// as another user, which exempts it from those checks. A qalter of its size, queue or user ends the exemption.
bool is_admitted(const Job& job, const JobRecord& record);

}  // namespace lanai

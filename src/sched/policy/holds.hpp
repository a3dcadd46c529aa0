// What sethold and releasehold, and setspri, do to the SchedulerState.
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
  bool release = false;
  HoldKinds kinds;
  Name by;
};

// Holds are added to those a job has. Releasing a deferral or a batch hold also forgives the job's failures, and
// those of the nodes it failed on.
// `shown` gives a job's record as users see it, or null. That may have a deferral or batch hold which no pass has
// stored.
StateUpdate change_holds(const HoldChange& change, std::span<const Job* const> jobs, const SchedulerState& state,
                         Instant now, const std::function<const JobRecord*(const Job&)>& shown = {});

// A value of 0 removes it.
StateUpdate set_system_priority(SystemPriority priority, std::span<const Job* const> jobs, const SchedulerState& state);

// Whether an administrator has admitted the job as it is now. A qalter of its size, queue or user undoes that.
bool is_admitted(const Job& job, const JobRecord& record);

}  // namespace lanai

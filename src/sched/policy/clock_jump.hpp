// What becomes of the SchedulerState when the wall clock is set.
#pragma once

#include "model/scheduler_state.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// Moves the times from which Lanai measures how long it has waited, so that the jump counts for nothing. Times that
// users have named, such as a reservation's, stay.
StateUpdate follow_clock_jump(const SchedulerState& state, Seconds jump);

// For the jobs that are first seen long after their start, with no record of that start. Only the server's clock
// vouches for the part of such a run that its node has not measured, so that part counts against none of them.
StateUpdate note_unwatched_starts(const Snapshot& cluster, const SchedulerState& state, Instant now);

// The SchedulerState's time is noted once a minute while jobs run, so a shorter gap may be no downtime at all.
inline constexpr Seconds least_downtime = std::chrono::minutes{2};

// For the first read of a manager after the daemon seems to have been down for `gap`. The clock may have been set in
// that time, so the gap counts against no job. `is_its` says which ids are the manager's.
StateUpdate note_downtime(const Snapshot& cluster, const SchedulerState& state, Seconds gap, Instant now,
                          const std::function<bool(std::string_view)>& is_its);

}  // namespace lanai

// What becomes of the Ledger when the wall clock is set.
#pragma once

#include "model/ledger.hpp"
#include "model/snapshot.hpp"

namespace lanai {

// Moves the times from which Lanai measures how long it has waited, so that the jump counts for nothing. Times that
// users have named, such as a reservation's, stay.
LedgerChanges follow_clock_jump(const Ledger& ledger, Seconds jump);

// For the jobs that are first seen long after their start, with no record of that start. Only the server's clock
// vouches for the part of such a run that its node has not measured, so that part counts against none of them.
LedgerChanges note_unwatched_starts(const Snapshot& cluster, const Ledger& ledger, Instant now);

// The Ledger's time is noted once a minute while jobs run, so a shorter gap may be no downtime at all.
inline constexpr Seconds least_downtime = std::chrono::minutes{2};

// For the first read of a manager after the daemon seems to have been down for `gap`. The clock may have been set in
// that time, so the gap counts against no job. `is_its` says which ids are the manager's.
LedgerChanges note_downtime(const Snapshot& cluster, const Ledger& ledger, Seconds gap, Instant now,
                            const std::function<bool(std::string_view)>& is_its);

}  // namespace lanai

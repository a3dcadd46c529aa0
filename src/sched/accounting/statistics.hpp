// Job statistics: adds each ended run to the totals of its user, group, account, class and QOS, and formats its line
// for the daily statistics file, in Maui's format.
#pragma once

#include <span>
#include <string>

#include "sched/accounting/accountant.hpp"

namespace lanai {

// The details of a starting job that its statistics line will need after the resource manager has dropped the job.
// `granted` holds the flags of its credentials.
RunNotes notes_on(const Job& job, const JobRecord* record, Flags granted, const Inventory& inventory);

// The 44 fields of Maui's workload trace format, version 230. `manager` is the resource manager's name.
std::string statistics_line(const EndedRun& ended, std::string_view manager);

// Adds the runs' totals and lines to `changes`. Skips runs that ended before the takeover from Maui, which counted
// them.
void count_ended(std::span<const EndedRun> runs, const Config& config, const SchedulerState& state, Instant now,
                 StateUpdate& changes);
// The update for `resetstats`: clears all totals.
StateUpdate clear_statistics(const SchedulerState& state, Instant now);

}  // namespace lanai

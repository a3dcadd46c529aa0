// What a job that has ended adds to the tallies, and to the daily statistics file.
#pragma once

#include <span>
#include <string>

#include "sched/accounting/accountant.hpp"

namespace lanai {

RunNotes notes_on(const Job& job, const JobRecord* record, Flags granted, const Inventory& inventory);

// Maui's 44 fields, in version 230 of its traces. `manager` is the resource manager's name.
std::string statistics_line(const EndedRun& ended, std::string_view manager);

// Leaves out the runs that ended under Maui, which has counted them.
void count_ended(std::span<const EndedRun> runs, const Config& config, const SchedulerState& state, Instant now,
                 StateUpdate& changes);
// What resetstats does to the SchedulerState.
StateUpdate reset_tallies(const SchedulerState& state, Instant now);

}  // namespace lanai

// What a job that has ended adds to the tallies, and to the daily statistics file.
#pragma once

#include <span>
#include <string>

#include "policy/accountant.hpp"

namespace lanai {

RunNotes notes_on(const Job& job, const JobRecord* record, Flags granted, const Inventory& inventory);

// Maui's 44 fields, in version 230 of its traces. `manager` is the resource manager's name.
std::string statistics_line(const EndedRun& ended, std::string_view manager);

// Leaves out the runs that ended under Maui, which has counted them.
void count_ended(std::span<const EndedRun> runs, const Config& config, const Ledger& ledger, Instant now,
                 LedgerChanges& changes);
// What resetstats does to the Ledger.
LedgerChanges reset_tallies(const Ledger& ledger, Instant now);

}  // namespace lanai

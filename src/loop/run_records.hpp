// What the history is told of the runs that have ended, and what is learnt from them.
#pragma once

#include "policy/accountant.hpp"

namespace lanai {

// For both, the ledger has not yet been settled with the read.
std::vector<RunRecord> records_of(const Reckoning& reckoning, const Ledger& ledger);
Habits lessons_of(std::span<const EndedRun> runs, const Ledger& ledger);

}  // namespace lanai

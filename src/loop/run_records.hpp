// What the history is told of the runs that have ended.
#pragma once

#include "policy/accountant.hpp"

namespace lanai {

// The ledger has not yet been settled with the read.
std::vector<RunRecord> records_of(const Reckoning& reckoning, const Ledger& ledger);

}  // namespace lanai

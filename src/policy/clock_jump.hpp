// What becomes of the Ledger when the wall clock is set.
#pragma once

#include "model/ledger.hpp"

namespace lanai {

// Moves the times from which Lanai measures how long it has waited, so that the jump counts for nothing. Times that
// users have named, such as a reservation's, stay.
LedgerChanges follow_clock_jump(const Ledger& ledger, Seconds jump);

}  // namespace lanai

// When a standing reservation recurs. Only lanai-openpbs has this, as it takes libical.
#pragma once

#include <vector>

#include "base/time.hpp"
#include "torque/record.hpp"

namespace lanai::openpbs {

// The starts of the occurrences after the one that the server shows. There are too few if its rule cannot be read.
std::vector<Instant> later_starts(const torque::Record& reservation);

}  // namespace lanai::openpbs

// When a standing reservation holds.
#pragma once

#include <cstdint>
#include <vector>

#include "config/config.hpp"

namespace lanai {

struct Period {
  std::int64_t number = 0;  // from the present one
  Window window;
};

// Those that are planned at `now` and have not ended. One that runs on from the period before comes first.
std::vector<Period> periods_of(const StandingReservation& reservation, Instant now);

}  // namespace lanai

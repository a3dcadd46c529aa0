// One point in time on both of the daemon's clocks. The loop reads no clock itself: every event carries a Moment.
#pragma once

#include "base/time.hpp"

namespace lanai {

struct Moment {
  Instant wall;       // for jobs, reservations and all that is stored; an administrator can set this clock
  SteadyTime steady;  // for timers and deadlines; it never jumps
};

}  // namespace lanai

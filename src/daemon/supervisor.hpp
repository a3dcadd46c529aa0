// Tells systemd that the daemon is ready, alive (for the watchdog) or stopping. If systemd did not start the daemon,
// these calls do nothing.
#pragma once

#include "base/time.hpp"

namespace lanai {

class Supervisor {
 public:
  Supervisor();

  static void notify_ready();
  static void notify_stopping();
  // For the loop's thread to call on each turn, so that a loop that hangs is noticed. Returns when to call it again.
  SteadyTime notify_alive(SteadyTime now);

 private:
  SteadyClock::duration interval_{};
  SteadyTime due_ = SteadyTime::max();
};

}  // namespace lanai

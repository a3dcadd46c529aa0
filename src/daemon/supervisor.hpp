// What the daemon tells systemd. Where that did not start it, nothing is said.
#pragma once

#include "base/time.hpp"

namespace lanai {

class Supervisor {
 public:
  Supervisor();

  static void say_ready();
  static void say_stopping();
  // For the loop's thread to call on each turn, so that a loop that hangs is noticed. Returns when to call it again.
  SteadyTime say_alive(SteadyTime now);

 private:
  SteadyClock::duration interval_{};
  SteadyTime due_ = SteadyTime::max();
};

}  // namespace lanai

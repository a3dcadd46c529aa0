#include "daemon/supervisor.hpp"

#include <systemd/sd-daemon.h>

namespace lanai {

Supervisor::Supervisor() {
  std::uint64_t microseconds = 0;
  if (::sd_watchdog_enabled(0, &microseconds) <= 0) return;
  interval_ = std::chrono::microseconds{microseconds / 4};
  due_ = {};
}

void Supervisor::notify_ready() { ::sd_notify(0, "READY=1"); }

void Supervisor::notify_stopping() { ::sd_notify(0, "STOPPING=1"); }

SteadyTime Supervisor::notify_alive(SteadyTime now) {
  if (now < due_) return due_;
  ::sd_notify(0, "WATCHDOG=1");
  due_ = now + interval_;
  return due_;
}

}  // namespace lanai

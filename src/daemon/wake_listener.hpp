// Hears pbs_server's announcements that there may be work. They say nothing more than that.
#pragma once

#include <cstdint>
#include <functional>
#include <thread>

#include "base/os/socket.hpp"

namespace lanai {

class WakeListener {
 public:
  // Calls `wake` on a thread of its own. Throws Error if the port cannot be had.
  WakeListener(std::uint16_t port, std::function<void()> wake);
  WakeListener(const WakeListener&) = delete;
  WakeListener& operator=(const WakeListener&) = delete;
  ~WakeListener() { stop_.raise(); }

 private:
  void listen() const;

  Descriptor listener_;
  std::function<void()> wake_;
  StopFlag stop_;
  std::jthread thread_;
};

}  // namespace lanai

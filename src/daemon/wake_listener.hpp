// Listens on the TCP port of RMCFG EPORT, to which pbs_server connects when a job has arrived or ended. The content of
// the connection is ignored: each one only asks for a poll, which follows after JOBAGGREGATIONTIME.
#pragma once

#include <cstdint>
#include <functional>
#include <thread>

#include "base/os/socket.hpp"

namespace lanai {

class WakeListener {
 public:
  // Calls `wake` on a thread of its own. Throws Error if the port cannot be opened.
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

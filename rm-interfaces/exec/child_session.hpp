// One run of an adapter's program: lines to it, and lines from it, which may come at any time.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "base/os/subprocess.hpp"

namespace lanai::child {

class ChildSession {
 public:
  // `wake` is called, on another thread, for each line that asks for it, and when the program ends. Throws Error.
  ChildSession(const CommandLine& command, std::function<void()> wake);
  ChildSession(const ChildSession&) = delete;
  ChildSession& operator=(const ChildSession&) = delete;
  ~ChildSession() { stop_.raise(); }

  // These throw TransportError.
  void send(std::string_view line, Deadline deadline);
  std::string receive(Deadline deadline);

 private:
  void listen();
  void take_lines(std::string& text);
  void require_alive();

  Subprocess child_;
  std::function<void()> wake_;
  StopFlag stop_;
  EventFd news_;
  std::mutex mutex_;
  std::deque<std::string> lines_;
  std::size_t bytes_waiting_ = 0;
  std::string last_words_;  // the end of what it has written on its standard error
  std::optional<std::string> ending_;
  std::jthread listener_{[this] { listen(); }};
};

}  // namespace lanai::child

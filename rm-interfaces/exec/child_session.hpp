// One running process of an adapter program, for ChildAdapter: sends it lines, and queues the lines that it writes. A
// thread reads its output all the time, because a wake message (Wake in protocol.hpp, which asks the daemon to poll
// soon) may come between requests.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "base/os/subprocess.hpp"

namespace lanai::child {

class ChildSession {
 public:
  // Starts the program, or throws Error. `wake` is called on the reading thread for each wake message, and when the
  // program ends.
  ChildSession(const CommandLine& command, std::function<void()> wake);
  ChildSession(const ChildSession&) = delete;
  ChildSession& operator=(const ChildSession&) = delete;
  // Kills the program, with its process group, if it still runs.
  ~ChildSession() { stop_.raise(); }

  // These throw TransportError if the program has ended or the deadline passes. receive() never returns a wake message.
  void send(std::string_view line, Deadline deadline);
  std::string receive(Deadline deadline);

 private:
  void listen();
  void take_lines(std::string& text);
  void require_alive();

  Subprocess child_;
  std::function<void()> wake_;
  StopFlag stop_;
  EventFd output_event_;  // signalled when there are new lines, or the output has ended
  std::mutex mutex_;
  std::deque<std::string> lines_;
  std::size_t bytes_waiting_ = 0;      // in lines_
  std::string stderr_tail_;            // the end of what it has written on its standard error
  std::optional<std::string> ending_;  // set when reading has stopped: the reason, or empty if the output was closed
  std::jthread listener_{[this] { listen(); }};
};

}  // namespace lanai::child

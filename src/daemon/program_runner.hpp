// Runs the site's programs (NOTIFICATIONPROGRAM, FEEDBACKPROGRAM and those of alerts) one at a time, on a thread of its
// own, without a shell. Each is killed at its timeout.
#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "base/os/socket.hpp"
#include "base/os/task_queue.hpp"
#include "daemon/loop/programs.hpp"

namespace lanai {

class ProgramRunner {
 public:
  // A relative program path starts from `home`. `complain` is told why a program failed. It may be called from any
  // thread.
  ProgramRunner(Path home, std::function<void(std::string)> complain);
  ProgramRunner(const ProgramRunner&) = delete;
  ProgramRunner& operator=(const ProgramRunner&) = delete;
  // Kills the program that runs, and drops those that wait.
  ~ProgramRunner();

  // Queues the call, and returns at once. If 10,000 calls wait already, drops it and complains.
  void run(ProgramCall call);

 private:
  // Returns what went wrong, if anything.
  [[nodiscard]] std::string run_now(const ProgramCall& call) const;

  Path home_;
  std::function<void(std::string)> complain_;
  TaskQueue calls_;
  std::atomic<std::size_t> waiting_ = 0;
  StopFlag stop_;
  std::jthread thread_;
};

}  // namespace lanai

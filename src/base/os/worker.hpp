// Worker: one thread that runs posted tasks in order. The daemon has one for each peer that it calls, so that a slow
// peer delays no other. An exception that escapes a task terminates the process.
#pragma once

#include <thread>

#include "base/os/task_queue.hpp"

namespace lanai {

class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  // Drops the tasks that have not begun, and waits for the running task to end.
  ~Worker() { tasks_.close(); }

  void post(std::function<void()> task) { tasks_.post(std::move(task)); }

 private:
  TaskQueue tasks_;
  std::jthread thread_{[this] {
    while (tasks_.run_one()) {
    }
  }};
};

}  // namespace lanai

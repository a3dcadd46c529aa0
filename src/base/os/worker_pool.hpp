// WorkerPool: a fixed number of threads that run posted tasks, each no earlier than its due time, earliest first. An
// exception that escapes a task terminates the process.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "base/time.hpp"

namespace lanai {

// Adds `niceness` to the calling thread's nice value, so that a positive number lowers its CPU priority.
void lower_thread_priority(int niceness);

class WorkerPool {
 public:
  // Starts `count` threads. With a `niceness` above 0, they have a lower CPU priority than the scheduling thread.
  WorkerPool(std::size_t count, int niceness);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool() { close(); }

  void post(std::function<void()> task, SteadyTime not_before = SteadyClock::now());
  // Drops the tasks that have not begun, ignores any that are posted later, and waits for the running tasks to end.
  void close();

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<SteadyTime, std::function<void()>> tasks_;  // by due time
  bool closed_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace lanai

// Threads that run tasks in the order in which they fall due.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "base/time.hpp"

namespace lanai {

// Lowers the priority of the calling thread.
void give_way(int niceness);

class WorkerPool {
 public:
  // With a `niceness` above 0, they give way to the scheduler's own thread.
  WorkerPool(std::size_t count, int niceness);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool() { close(); }

  void post(std::function<void()> task, SteadyTime not_before = SteadyClock::now());
  // Drops the tasks that have not begun, and all later ones. Waits for the others.
  void close();

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<SteadyTime, std::function<void()>> tasks_;
  bool closed_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace lanai

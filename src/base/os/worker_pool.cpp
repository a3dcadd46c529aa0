#include "base/os/worker_pool.hpp"

#include <sys/resource.h>
#include <unistd.h>

namespace lanai {

// On Linux, setpriority() with a thread id affects only that thread.
void lower_thread_priority(int niceness) {
  const auto self = static_cast<id_t>(::gettid());
  ::setpriority(PRIO_PROCESS, self, ::getpriority(PRIO_PROCESS, self) + niceness);
}

WorkerPool::WorkerPool(std::size_t count, int niceness) {
  while (threads_.size() < count) {
    threads_.emplace_back([this, niceness] {
      lower_thread_priority(niceness);
      work();
    });
  }
}

void WorkerPool::post(std::function<void()> task, SteadyTime not_before) {
  const std::scoped_lock lock{mutex_};
  if (closed_) return;
  tasks_.emplace(not_before, std::move(task));
  changed_.notify_one();
}

void WorkerPool::close() {
  {
    const std::scoped_lock lock{mutex_};
    closed_ = true;
    tasks_.clear();
    changed_.notify_all();
  }
  threads_.clear();
}

void WorkerPool::work() {
  std::unique_lock lock{mutex_};
  while (!closed_) {
    const auto due = tasks_.empty() ? SteadyTime::max() : tasks_.begin()->first;
    if (due > SteadyClock::now()) {
      changed_.wait_until(lock, due);
      continue;
    }
    auto task = tasks_.extract(tasks_.begin());
    if (!tasks_.empty()) changed_.notify_one();
    lock.unlock();
    task.mapped()();
    task = {};
    lock.lock();
  }
}

}  // namespace lanai

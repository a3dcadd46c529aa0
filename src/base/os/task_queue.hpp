// TaskQueue hands work to one thread: any thread may post a task, and the owning thread runs the tasks in order by
// calling run_one(). Other threads reach the scheduling thread this way.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "base/time.hpp"

namespace lanai {

class TaskQueue {
 public:
  // Does nothing once the queue is closed.
  void post(std::function<void()> task) {
    const std::scoped_lock lock{mutex_};
    if (closed_) return;
    tasks_.push_back(std::move(task));
    changed_.notify_one();
  }

  // Posts a task and waits for its result. Throws what the task throws, or runtime_error if the queue closes first.
  template <typename Task>
  auto ask(Task task) {
    auto packaged = std::make_shared<std::packaged_task<decltype(task())()>>(std::move(task));
    auto result = packaged->get_future();
    post([packaged = std::move(packaged)] { (*packaged)(); });
    try {
      return result.get();
    } catch (const std::future_error&) {
      throw std::runtime_error{"the scheduler is stopping"};
    }
  }

  // Waits until `deadline` for a task, and runs it if one comes. Returns false once the queue is closed.
  bool run_one(SteadyTime deadline = SteadyTime::max()) {
    std::unique_lock lock{mutex_};
    changed_.wait_until(lock, deadline, [&] { return closed_ || !tasks_.empty(); });
    if (tasks_.empty()) return !closed_;
    const auto task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    return true;
  }

  // Drops the tasks that have not begun, and makes run_one() return false.
  void close() {
    const std::scoped_lock lock{mutex_};
    closed_ = true;
    tasks_.clear();
    changed_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool closed_ = false;
};

}  // namespace lanai

// call_before() puts a deadline on a blocking library call that has no timeout of its own, such as a DNS look-up.
#pragma once

#include <poll.h>

#include <future>
#include <memory>
#include <thread>
#include <utility>

#include "base/os/deadline.hpp"

namespace lanai {

// Runs `call` on a new thread, and returns its result or rethrows its exception. Throws Timeout at the deadline. The
// thread is then left to finish alone, so `call` must own everything that it uses.
template <typename Call>
auto call_before(Deadline deadline, Call call) {
  std::packaged_task<decltype(call())()> task{std::move(call)};
  auto result = task.get_future();
  const auto done = std::make_shared<const StopFlag>();
  std::thread{[task = std::move(task), done]() mutable {
    std::exchange(task, {})();  // destroys the task, so that only the caller still holds the result or exception
    done->raise();
  }}.detach();
  wait_for(done->descriptor(), POLLIN, deadline);
  return result.get();
}

}  // namespace lanai

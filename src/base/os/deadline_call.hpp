// Puts a deadline on a library call that offers none, such as a name look-up.
#pragma once

#include <poll.h>

#include <future>
#include <memory>
#include <thread>
#include <utility>

#include "base/os/socket.hpp"

namespace lanai {

// A call that is late is left to finish on its own thread, so it must own all that it uses.
template <typename Call>
auto call_before(Deadline deadline, Call call) {
  std::packaged_task<decltype(call())()> task{std::move(call)};
  auto result = task.get_future();
  const auto done = std::make_shared<const StopFlag>();
  std::thread{[task = std::move(task), done]() mutable {
    std::exchange(task, {})();  // so that the result, or the exception, is then the caller's alone
    done->raise();
  }}.detach();
  wait_for(done->descriptor(), POLLIN, deadline);
  return result.get();
}

}  // namespace lanai

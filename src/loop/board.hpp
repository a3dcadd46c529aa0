// Where the loop posts its latest View, and queries pick it up.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "explain/view.hpp"
#include "loop/vitals.hpp"

namespace lanai {

struct Status {
  std::shared_ptr<const Config> config;
  std::shared_ptr<const View> view;         // null until the first read
  SteadyTime read_at;                       // when the read behind it began
  std::optional<SteadyTime> waiting_since;  // for the resource manager's answer
  std::string manager_fault;
  std::string store_fault;
  Vitals vitals;
  // As the Ledger has them.
  Controls controls;
  std::shared_ptr<const UsageBook> usage;
  std::shared_ptr<const Tallies> tallies;
};

class Board {
 public:
  void post(Status status) {
    {
      const std::scoped_lock lock{mutex_};
      std::swap(status_, status);  // the old View is freed outside the lock
    }
    posted_.notify_all();
  }

  [[nodiscard]] Status get() const {
    const std::scoped_lock lock{mutex_};
    return status_;
  }

  // Gives up after `patience`, or when the resource manager fails.
  [[nodiscard]] Status await_read_after(SteadyTime time, SteadyClock::duration patience) const {
    std::unique_lock lock{mutex_};
    posted_.wait_for(lock, patience,
                     [&] { return (status_.view && status_.read_at >= time) || !status_.manager_fault.empty(); });
    return status_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable posted_;
  Status status_;
};

}  // namespace lanai

// Where the loop posts its latest View, and queries pick it up.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "daemon/loop/manager_status.hpp"
#include "daemon/loop/scheduler_stats.hpp"
#include "explain/view.hpp"

namespace lanai {

// A reservation that a resource manager's own command asked for, and that Lanai denied.
struct DeniedReservation {
  std::string id;
  Name owner;
  Instant at;
  std::string reason;
};

struct Status {
  std::shared_ptr<const Config> config;
  std::shared_ptr<const View> view;                                     // null until the first read
  std::vector<ManagerStatus> managers = std::vector<ManagerStatus>(1);  // in the Config's order
  AmReport bank;
  std::string store_fault;
  std::string statistics_fault;
  SchedulerStats stats;
  std::shared_ptr<const std::vector<DeniedReservation>> denied =
      std::make_shared<const std::vector<DeniedReservation>>();  // the last few
  // As the SchedulerState has them.
  Controls controls;
  std::shared_ptr<const FairshareUsage> usage;
  std::shared_ptr<const JobStatisticsByCredential> tallies;
  std::shared_ptr<const ReservationRecords> reservation_records;
  std::shared_ptr<const RuntimeHistories> runtime_histories;

  // All that a pass over the View's cluster needs, with the View's starts as sent. It takes a View.
  [[nodiscard]] SchedulerState state() const;
  // Of what the View has from that manager, or `uptime` if it has nothing.
  [[nodiscard]] Seconds age_of(const ManagerStatus& manager, Seconds uptime, SteadyTime now) const;
  // What is amiss or unusual, for everyone who asks anything.
  [[nodiscard]] std::vector<std::string> notices(Instant now, SteadyTime steady_now, Instant started) const;
  // What is wrong, each in a line, for lanai status.
  [[nodiscard]] std::vector<std::string> problems(SteadyTime now) const;
  // Whether the View has a read after that time of every resource manager that is worth waiting for.
  [[nodiscard]] bool is_settled_after(SteadyTime time, SteadyTime now) const {
    return std::ranges::all_of(managers, [&](const ManagerStatus& each) {
      return view ? each.read_at >= time || each.is_stale(now) : !each.fault.empty();
    });
  }
};

class StatusPublisher {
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

  // Gives up after `patience`.
  [[nodiscard]] Status await_read_after(SteadyTime time, SteadyTime now, SteadyClock::duration patience) const {
    std::unique_lock lock{mutex_};
    posted_.wait_for(lock, patience, [&] { return status_.is_settled_after(time, now); });
    return status_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable posted_;
  Status status_;
};

}  // namespace lanai

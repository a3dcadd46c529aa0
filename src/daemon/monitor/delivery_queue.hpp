// Takes what the history holds for others to them: letters, and runs for the archive. It calls on threads of its own,
// and tries again after a failure.
#pragma once

#include <map>

#include "base/os/task_queue.hpp"
#include "base/os/worker_pool.hpp"
#include "daemon/loop/log.hpp"
#include "daemon/monitor/alerts/notifications.hpp"

namespace lanai {

// All its calls are made on the thread that runs the mailbox.
class DeliveryQueue {
 public:
  DeliveryQueue(TaskQueue& task_queue, Log log) : task_queue_{task_queue}, log_{std::move(log)} {}
  DeliveryQueue(const DeliveryQueue&) = delete;
  DeliveryQueue& operator=(const DeliveryQueue&) = delete;
  ~DeliveryQueue() { stop_.raise(); }

  // Notes what has arrived, and sends what is due. Throws Error if the database fails.
  void work(const sqlite::Database& database, const Config& config, Instant now, SteadyTime steady_now);
  // The part of that which is for alerts.
  void send_letters(const sqlite::Database& database, const Config& config, Instant now, SteadyTime steady_now);
  [[nodiscard]] SteadyTime next_due() const;
  // After the database was replaced: what is under way is about rows that are gone.
  void forget();

  // No run after this one may be pruned.
  [[nodiscard]] std::int64_t last_archived() const { return last_archived_; }
  [[nodiscard]] std::int64_t unarchived() const { return unarchived_; }
  [[nodiscard]] const std::string& archive_fault() const { return archive_.fault; }
  // Of any one address.
  [[nodiscard]] std::string letter_fault() const;

 private:
  // The dealings with one address, or with the archive.
  struct Route {
    void note(std::string outcome);

    bool is_busy = false;
    std::string fault;
    Seconds pause{};
    SteadyTime retry;
    std::optional<std::int64_t> delivered;  // the letter or the last run, until the database knows of it
  };

  void take_delivery(const alerts::Notification& letter, const alerts::Delivery& delivery);
  void send_runs(const sqlite::Database& database, const ArchiveConfig& config, SteadyTime steady_now);

  TaskQueue& task_queue_;
  Log log_;
  std::map<std::string, Route> addresses_;
  Route archive_;
  std::string archive_mark_;  // of the archive that was last sent to
  std::int64_t last_archived_ = 0;
  std::int64_t unarchived_ = 0;
  std::int64_t era_ = 0;  // of the database
  StopFlag stop_;
  WorkerPool postmen_{3, 10};
  WorkerPool archivist_{1, 10};
};

}  // namespace lanai

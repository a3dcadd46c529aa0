// Watches the scheduler from a thread of its own, which gives way to the loop's. Whatever befalls the history, the
// archive or an alert, the loop only ever hands over a pointer.
#pragma once

#include <deque>
#include <thread>

#include "daemon/monitor/delivery_queue.hpp"
#include "daemon/monitor/fallback_alerts.hpp"
#include "daemon/monitor/query_log.hpp"
#include "daemon/monitor/recorder.hpp"

namespace lanai {

// Its public calls may come from any thread.
class Monitor {
 public:
  // So may the calls to these.
  struct Services {
    Log log;
    std::function<void(ProgramCall)> run;
    std::function<void(std::int64_t)> runs_taken;                                   // up to this number
    std::function<void(std::int64_t)> audit_records_expired = [](std::int64_t) {};  // likewise
  };

  Monitor(Path state_folder, StateMarks marks, const StatusPublisher& publisher, Services services);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

  // Once the StatusPublisher has a Status. It does not wait for the history to open.
  void start();
  // After the StatusPublisher has it. `last_run` is the number of the last run that has been committed.
  void notice(const Status& status, std::int64_t last_run);

  [[nodiscard]] Observation observe() const;
  [[nodiscard]] MonitorHealth health() const;
  // Until the history has all that has happened so far, or until that time.
  void await_history(SteadyTime until) const;
  // A connection for reading, whose searches have a deadline. Throws Error.
  [[nodiscard]] sqlite::Database open_history() const;
  void note_web_fault(std::string fault);
  // To the backup that has been staged. It waits, and throws Error.
  void restore_history();

  [[nodiscard]] const Path& state_folder() const { return state_folder_; }
  [[nodiscard]] Load& load() const { return load_; }
  [[nodiscard]] QueryLog& query_log() { return query_log_; }

 private:
  void work();
  void record(std::span<const history::Scene> scenes);
  void alert_without_history(Observation observation, const std::string& fault);
  void note_health(const Config& config, std::string fault);

  Path state_folder_;
  const StatusPublisher& publisher_;
  Services services_;
  Instant started_ = wall_clock_now();
  mutable Load load_;
  QueryLog query_log_;

  mutable std::mutex mutex_;
  mutable std::condition_variable caught_up_;
  std::deque<history::Scene> scenes_;
  std::weak_ptr<const View> last_view_;
  MonitorHealth health_;
  mutable std::int64_t rounds_asked_ = 0;
  std::int64_t rounds_served_ = 0;

  // These belong to the thread.
  mutable TaskQueue task_queue_;
  std::optional<StateMarks> marks_;
  std::optional<Recorder> recorder_;
  std::optional<FallbackAlerts> fallback_;  // while there is no recorder
  DeliveryQueue delivery_queue_;
  SteadyTime next_due_;
  std::jthread thread_;
};

}  // namespace lanai

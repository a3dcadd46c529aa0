// Accountant: after each poll, charges fairshare usage for the time since the previous poll, and detects the runs that
// have ended. A run is one execution of a job; a requeued job has several. The results feed statistics, billing and
// run-time prediction.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "model/scheduler_state.hpp"
#include "sched/policy/inventory.hpp"

namespace lanai {

// Two measures of a run's length must differ by more than this before the clock is assumed to have been set.
inline constexpr Seconds least_clock_jump = std::chrono::minutes{30};

// A run that has ended. If the clock was seen to be set during the run, its times are converted to the present clock.
struct EndedRun {
  std::string id;
  Run run;
  Instant at;                               // when it ended
  std::optional<std::int64_t> exit_status;  // nullopt if unknown
  std::string name;                         // name and project are empty if the resource manager has dropped the job
  Name project;
  std::optional<Seconds> measured;  // the run time that the job's node reported
  Seconds suspended{};

  [[nodiscard]] Seconds length() const { return std::max(at - run.started - suspended, Seconds{0}); }
  // Whether the job was killed by a signal (PBS reports 256 + the signal), or its node ended it or could not run it.
  [[nodiscard]] bool was_removed() const { return exit_status.value_or(0) < 0 || exit_status.value_or(0) > 256; }
};

struct UsageUpdate {
  std::optional<UsageChanges> changes;  // nullopt if nothing needs storing
  std::vector<EndedRun> ended;          // the jobs are finished
  std::vector<EndedRun> requeued;       // the jobs will run again
  // Jobs that the poll did not list, but whose runs are not yet assumed to have ended. A later poll decides.
  std::set<std::string> missing;
};

// What the caller knows about the time since the previous update.
struct AccountingInput {
  // Whether the resource manager was polled throughout. If so, a job that has disappeared is assumed to have just
  // ended; if not, to have ended when it was last seen.
  bool watched = true;
  std::span<const Job> logged;       // finished jobs, from the resource manager's own log
  std::size_t manager = 0;           // the polled one's index in Config::managers; others' runs continue
  std::optional<Instant> last_seen;  // its previous poll, if that was before the previous update
  bool was_absent = false;           // its jobs were in no Snapshot since `last_seen`, so none was charged
  // The time of the previous update by the present clock. The SchedulerState holds only the latest time that any clock
  // has shown, which differs after the clock is set back.
  std::optional<Instant> last_update;
  std::span<const Job> unseen;              // from unseen_runs()
  const Snapshot* previous_poll = nullptr;  // that of the previous update, if its changes have been applied
  Seconds clock_steady_for = forever;       // for how long the clock is known not to have been set
};

// The jobs that Lanai started after the poll `before` and that are already gone from the poll `after`. They are
// returned as running jobs, so that their runs can be accounted for.
std::vector<Job> unseen_runs(const Snapshot& before, const Snapshot& after, const SchedulerState& state);
// The changes that these runs make to the histories from which run times are predicted.
RuntimeHistories runtime_samples_of(std::span<const EndedRun> runs, const RuntimeHistories& runtime_histories);

class Accountant {
 public:
  // With `statistics`, every run is tracked. With `policy`, runs are tracked only if the configuration needs them.
  enum class Purpose : bool { policy, statistics };

  explicit Accountant(const Config& config, Purpose purpose = Purpose::policy) : config_{&config}, purpose_{purpose} {}

  // False if the caller can skip update_usage().
  [[nodiscard]] bool is_needed() const;
  // Call this before reconcile() has applied the same poll to `state`.
  UsageUpdate update_usage(const Snapshot& cluster, const SchedulerState& state, Instant now,
                           AccountingInput input = {});
  // The Inventory of the last update_usage(), which must have been called.
  [[nodiscard]] const Inventory& inventory() const { return *inventory_; }

 private:
  const Config* config_;
  Purpose purpose_;
  std::unique_ptr<Inventory> inventory_;
  bool has_loose_ends_ = true;  // see AccountingUpdate::has_loose_ends()
};

}  // namespace lanai

// Charges what has run since the last read, and notices the runs that have ended.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/scheduler_state.hpp"
#include "sched/policy/inventory.hpp"

namespace lanai {

// Two figures for a run's length that differ by less say nothing of the clock.
inline constexpr Seconds least_clock_jump = std::chrono::minutes{30};

// If Lanai saw the clock being set while it ran, its times are all by the present one.
struct EndedRun {
  std::string id;
  Run run;
  Instant at;
  std::optional<std::int64_t> exit_status;
  std::string name;  // these two only if the manager still knows the job
  Name project;
  std::optional<Seconds> measured;  // how long its node says that it ran
  Seconds suspended{};

  [[nodiscard]] Seconds length() const { return std::max(at - run.started - suspended, Seconds{0}); }
  // By a signal, or by a node that could not run it.
  [[nodiscard]] bool was_removed() const { return exit_status.value_or(0) < 0 || exit_status.value_or(0) > 256; }
};

struct UsageUpdate {
  std::optional<AccountChanges> changes;
  std::vector<EndedRun> ended;  // for good, and not to be queued again
  std::vector<EndedRun> requeued;
  // The jobs that are missing and whose runs have not yet been taken to have ended. A later read settles them.
  std::set<std::string> missing;
};

// What is known of the time since the accounts were last brought up to date.
struct AccountingInput {
  // Whether the manager was watched all that time. If so, a job that is gone has only just ended; if not, it is taken
  // to have ended when it was last seen.
  bool watched = true;
  std::span<const Job> logged;       // finished jobs, from the manager's own log
  std::size_t manager = 0;           // the one that was read; the others' runs are taken to go on
  std::optional<Instant> last_seen;  // if that was before the accounts were last brought up to date
  bool was_absent = false;           // its jobs were in no cluster since then, so that none has been charged
  // Of the last reckoning, by the present clock. The SchedulerState has only the latest time that any clock has shown.
  std::optional<Instant> reckoned;
  std::span<const Job> unseen;  // from unseen_runs()
};

// Jobs that Lanai has started, and that are missing from the second read, as running jobs.
std::vector<Job> unseen_runs(const Snapshot& before, const Snapshot& after, const SchedulerState& state);
// What these runs change in the habits that predictions are made from.
RuntimeHistories runtime_samples_of(std::span<const EndedRun> runs, const RuntimeHistories& runtime_histories);

class Accountant {
 public:
  // For statistics it follows every run. Else it does so only if something in the configuration has a use for that.
  enum class Purpose : bool { policy, statistics };

  explicit Accountant(const Config& config, Purpose purpose = Purpose::policy) : config_{&config}, purpose_{purpose} {}

  // Whether anything has a use for `reckon`.
  [[nodiscard]] bool is_needed() const;
  // The ledger has not yet been settled with this read.
  UsageUpdate update_usage(const Snapshot& cluster, const SchedulerState& state, Instant now,
                           AccountingInput hindsight = {});
  // That of the last reckoning.
  [[nodiscard]] const Inventory& inventory() const { return *inventory_; }

 private:
  const Config* config_;
  Purpose purpose_;
  std::unique_ptr<Inventory> inventory_;
};

}  // namespace lanai

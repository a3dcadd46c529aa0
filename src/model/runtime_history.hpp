// How long each user's recent jobs really ran. It is part of the SchedulerState, and sched/policy/prediction.hpp
// predicts run times from it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/name.hpp"
#include "base/record.hpp"
#include "base/time.hpp"

namespace lanai {

// The features by which a job is compared with earlier ones.
struct JobTraits {
  Seconds walltime{};
  std::int64_t procs = 0;
  std::int64_t name = 0;  // a hash of the job's name without its digits, so that run17 is like run18

  LANAI_FIELDS(walltime, procs, name)

  friend bool operator==(const JobTraits&, const JobTraits&) = default;
};

struct PastRun {
  JobTraits traits;
  Seconds run{};  // how long the job ran

  LANAI_FIELDS(traits, run)

  friend bool operator==(const PastRun&, const PastRun&) = default;
};

// A weighted mean. A run's weight is its work (processors x seconds), and older weights decay.
struct WeightedMean {
  double work = 0;  // the sum of the weights
  double mean = 0;

  LANAI_FIELDS(work, mean)

  // Adds `value` with the weight `more_work`, after multiplying the earlier weight by `kept` (0 to 1).
  void add(double more_work, double value, double kept) {
    work = (work * kept) + more_work;
    mean += (value - mean) * more_work / work;
  }
  friend bool operator==(const WeightedMean&, const WeightedMean&) = default;
};

// One user's history.
struct RuntimeHistory {
  std::vector<PastRun> runs;  // the latest first
  WeightedMean surprise;      // of log(actual run time / the run time that the earlier runs suggested)

  LANAI_FIELDS(runs, surprise)

  friend bool operator==(const RuntimeHistory&, const RuntimeHistory&) = default;
};
using RuntimeHistoryPtr = std::shared_ptr<const RuntimeHistory>;

// The site's runs that took between 2^-(n+1) and 2^-n of their walltime, where n is the bin's position.
struct WalltimeBin {
  double share = 0;         // of all runs; it is brought up to date after every 100 runs
  std::int64_t recent = 0;  // the number of such runs since then

  LANAI_FIELDS(share, recent)

  friend bool operator==(const WalltimeBin&, const WalltimeBin&) = default;
};

// The history of all users together.
struct SiteRuntimeHistory {
  WeightedMean run;               // the mean run time, in seconds
  Instant last_end;               // of the latest run; the weights decay with the time since then
  std::vector<WalltimeBin> bins;  // empty until a run has been counted
  double peak_backlog = 0;        // in seconds; see adaptive_scale()
  Instant peaked_at;

  LANAI_FIELDS(run, last_end, bins, peak_backlog, peaked_at)

  friend bool operator==(const SiteRuntimeHistory&, const SiteRuntimeHistory&) = default;
};

// All the histories. In a StateUpdate it holds only those that changed, and each replaces the stored one.
struct RuntimeHistories {
  std::unordered_map<Name, RuntimeHistoryPtr> by_user;
  std::optional<SiteRuntimeHistory> site;

  // Null for a user who has had no job.
  [[nodiscard]] const RuntimeHistoryPtr& of(Name user) const {
    static const RuntimeHistoryPtr none;
    const auto found = by_user.find(user);
    return found != by_user.end() ? found->second : none;
  }
  [[nodiscard]] bool empty() const { return by_user.empty() && !site; }
  void apply(const RuntimeHistories& changes) {
    for (const auto& [user, runtime_history] : changes.by_user) by_user.insert_or_assign(user, runtime_history);
    if (changes.site) site = changes.site;
  }
};

}  // namespace lanai

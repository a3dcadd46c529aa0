// What has been learnt of how long each user's jobs really run.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/name.hpp"
#include "base/time.hpp"

namespace lanai {

// What makes one job like another.
struct Traits {
  Seconds walltime{};
  std::int64_t procs = 0;
  std::int64_t name = 0;  // a hash of its letters, so that run17 is like run18

  friend bool operator==(const Traits&, const Traits&) = default;
};

struct PastRun {
  Traits traits;
  Seconds run{};

  friend bool operator==(const PastRun&, const PastRun&) = default;
};

// A mean in which each run weighs as its processor-seconds, and older ones fade.
struct WorkMean {
  double work = 0;
  double mean = 0;

  // `kept` is what remains of the earlier weight.
  void add(double more_work, double value, double kept) {
    work = (work * kept) + more_work;
    mean += (value - mean) * more_work / work;
  }
  friend bool operator==(const WorkMean&, const WorkMean&) = default;
};

struct RuntimeHistory {
  std::vector<PastRun> runs;  // the latest first
  WorkMean surprise;          // the logarithm of the time run over the time that those before it suggested

  friend bool operator==(const RuntimeHistory&, const RuntimeHistory&) = default;
};
using RuntimeHistoryPtr = std::shared_ptr<const RuntimeHistory>;

struct SiteRuntimeHistory {
  WorkMean run;  // in seconds
  Instant last_end;

  friend bool operator==(const SiteRuntimeHistory&, const SiteRuntimeHistory&) = default;
};

// As changes, each part that is there replaces its like.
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

// A job as its resource manager reports it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "model/credentials.hpp"
#include "model/job_id.hpp"
#include "model/request.hpp"

namespace lanai {

enum class JobState : std::uint8_t {
  queued,        // the only state that may be started
  held,          // by qhold, a dependency or an array's slot limit
  timed,         // until its earliest start
  staging,       // being moved, or waiting for files
  routing,       // in a queue that runs nothing
  stranded,      // was queued when its manager last answered, and others go on meanwhile
  array_parent,  // stands for the array's jobs, and never runs itself
  launching,     // has its nodes, which have not yet taken it
  running,
  suspended,
  exiting,  // still holds its nodes
  finished,
};

constexpr bool is_waiting(JobState state) { return state < JobState::launching; }
constexpr bool holds_nodes(JobState state) { return !is_waiting(state) && state != JobState::finished; }
constexpr bool holds_procs(JobState state) { return holds_nodes(state) && state != JobState::suspended; }

struct Dependency {
  std::string kind;  // the manager's word: afterok, afterany, ...
  std::string job;
  bool met_by_start = false;  // else by its end

  friend bool operator==(const Dependency&, const Dependency&) = default;
};

// The manager's own holds, which only its own commands lift.
struct ManagerHolds {
  bool user = false;
  bool operators = false;
  bool system = false;
  bool array_slot = false;
  bool array_unfinished = false;  // the manager is still creating the array
  Name other;                     // as it follows "held, as": "it is in an error state"

  [[nodiscard]] bool any() const {
    return user || operators || system || array_slot || array_unfinished || !other.empty();
  }

  friend bool operator==(const ManagerHolds&, const ManagerHolds&) = default;
};

// What a run has been measured to use, over all its nodes. A size of 0 is not known.
struct Consumption {
  std::optional<Seconds> cpu_time;
  Amount memory = 0;
  Amount swap = 0;

  [[nodiscard]] Amount size(Name resource) const {
    if (resource == resource::memory) return memory;
    return resource == resource::swap ? swap : 0;
  }
  friend bool operator==(const Consumption&, const Consumption&) = default;
};

// What the comments begin with that Lanai gives jobs.
inline constexpr std::string_view comment_signature = "Lanai: ";

struct Job {
  std::string id;  // in full: 26[1].head
  std::string name;
  JobState state = JobState::queued;
  Credentials credentials;
  Name submitter;  // differs from the user after qsub -u
  Name project;    // where the manager has that beside the account
  Request request;
  std::optional<Seconds> walltime;
  Instant created;  // tells this job from an older one that had the same id
  Instant submitted;
  bool never_offered = false;  // the manager has held it back ever since it was submitted
  std::optional<Instant> earliest_start;
  std::optional<Instant> estimated_start;  // as the manager shows it
  std::optional<Instant> started;
  std::optional<Instant> ended;
  std::vector<Dependency> dependencies;
  ManagerHolds manager_holds;
  Allocation allocation;  // only while it holds nodes
  std::int64_t start_count = 0;
  std::optional<std::int64_t> exit_status;  // of its last run; negative if the node could not launch it
  Consumption used;
  std::optional<Seconds> walltime_used;  // as its first node last reported, without suspensions
  bool rerunnable = true;
  bool takes_comments = true;  // and estimates
  Name gpu_mode;               // passed back to the manager with the start
  std::string comment;
  std::vector<std::string> unapplied;  // parts of the request that are read but change nothing
  std::string unreadable;              // why the job cannot be understood, if so

  [[nodiscard]] std::string_view short_id() const { return short_job_id(id); }
  [[nodiscard]] Amount procs() const { return allocation.empty() ? request.procs() : procs_of(allocation); }

  friend bool operator==(const Job&, const Job&) = default;
};

// The job's credentials, with all else of the job that decides what they are granted.
inline Credentials credentials_of(const Job& job) {
  auto credentials = job.credentials;
  credentials.resists_requeue = !job.rerunnable && !job.request.flags.has(Flag::restartable);
  return credentials;
}

// Whether a finished job was deleted or killed, and so did not end by itself.
inline bool was_removed(const Job& job) {
  return !job.started || job.exit_status.value_or(0) < 0 || job.exit_status.value_or(0) > 256;
}

}  // namespace lanai

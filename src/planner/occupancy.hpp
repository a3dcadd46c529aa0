// The timeline in terms of jobs: what runs, what is out of use, and what a pass adds to that.
#pragma once

#include "model/ledger.hpp"
#include "planner/machine.hpp"

namespace lanai {

// A pass calls restart(), then vacate() and occupy(), then take_unusable(), and then the rest.
class Occupancy {
 public:
  Occupancy(const Machine& machine, const Config& config)
      : machine_{machine}, config_{config}, timeline_{machine.empty_timeline()}, amounts_(machine.resources().size()) {}

  void restart(Instant now) { timeline_.restart(now); }
  // For a job's present allocation.
  void occupy(const Job& job, const Allocation& allocation, Instant until);
  void vacate(const Job& job, const Allocation& allocation, Instant until);
  // Nodes that are out of service, overloaded or avoided.
  void take_unusable(const NodeRecords& troubled);
  void take(const Job& job, const Allocation& allocation, Window window);
  void give_back(const Job& job, const Allocation& allocation, Window window);

  [[nodiscard]] const Timeline& timeline() const { return timeline_; }

 private:
  void for_each_share(const Job& job, const Allocation& allocation, const auto& visit);

  const Machine& machine_;
  const Config& config_;
  Timeline timeline_;
  Amounts amounts_;
};

// The nodes that a job holds or is being started on; null if none.
inline const Allocation* present_allocation(const Job& job, const JobRecord* record) {
  const auto* start = record != nullptr && record->start ? &*record->start : nullptr;
  if (!holds_nodes(job.state)) {
    return start != nullptr && !start->confirmed && is_waiting(job.state) ? &start->allocation : nullptr;
  }
  // The manager does not say which part of a job lies where, so Lanai's own note of that is the better one.
  const bool knows_better = start != nullptr && (job.allocation.empty() || job.request.groups.size() > 1);
  return knows_better ? &start->allocation : &job.allocation;
}

// When such a job will free them. One that is past its walltime is always expected to end by the next poll.
inline Instant expected_end(const Job& job, Seconds walltime, const Config& config, Instant now) {
  const auto start = job.state == JobState::running ? std::min(job.started.value_or(now), now) : now;
  return start + walltime <= now || job.state == JobState::exiting ? now + config.poll_interval : start + walltime;
}

}  // namespace lanai

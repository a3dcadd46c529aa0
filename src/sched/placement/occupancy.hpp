// The timeline in terms of jobs: what runs, what is out of use, and what a pass adds to that.
#pragma once

#include <map>

#include "model/scheduler_state.hpp"
#include "sched/placement/node_restrictions.hpp"

namespace lanai {

struct Occupant {
  // A suspension parts a job's processors from the rest, which it keeps.
  enum class Portion : std::uint8_t { all, procs, rest };

  const Job& job;
  const Access& access;
  const Allocation& allocation;
  Portion portion = job.state == JobState::suspended ? Portion::rest : Portion::all;
};

// A pass calls restart(), then vacate() and occupy(), then take_unusable(), and then the rest.
class Occupancy {
 public:
  // A node that offers less than its jobs leave, for what it has measured.
  using Strained = std::map<Position, NodeRejection>;

  Occupancy(const NodeTable& machine, const Config& config);

  void restart(Instant now);
  // For a job's present allocation.
  void occupy(const Occupant& occupant, Instant until);
  void vacate(const Occupant& occupant, Instant until);
  // Nodes that are out of service, overloaded or avoided, and what measurements show to be in use.
  void take_unusable(const NodeRecords& troubled, const Snapshot& cluster);
  void take(const Occupant& occupant, Window window);
  void give_back(const Occupant& occupant, Window window);

  // The least that is free for the asker at any time in the window. Returns what fence lowered it, if any.
  NodeRejection free_for(const Requester& requester, Position node, Window window, std::span<Amount> free) const {
    timeline_.least_free(node, window, free);
    return restrictions_.nodes().contains(node) ? restrictions_.narrow(requester, node, window, free) : NodeRejection{};
  }
  // The first start from `window.start` on at which the occupant's processors are free, all through such a window.
  [[nodiscard]] std::optional<Instant> first_opening(const Occupant& occupant, Window window) const;

  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  [[nodiscard]] const NodeRestrictions& restrictions() const { return restrictions_; }
  // It has one node, whose resources are the cluster's licences in the Config's order.
  [[nodiscard]] const Timeline& licences() const { return licences_; }
  // The nodes that have no job, and yet offer less than all their processors for their state or their load.
  [[nodiscard]] const std::vector<Position>& busy_without_jobs() const { return busy_without_jobs_; }
  [[nodiscard]] const Strained& strained() const { return strained_; }
  [[nodiscard]] double load(Position node) const { return loads_.empty() ? 0 : loads_[machine_.index_of(node)].load; }

 private:
  void for_each_share(const Occupant& occupant, const auto& visit) const;
  [[nodiscard]] Amount amount_in(const NodeAllocation& share, const Occupant& occupant, std::size_t resource) const;
  [[nodiscard]] Amounts licences_of(const Occupant& occupant) const;
  [[nodiscard]] NodeUse use(const Occupant& occupant, Window window, Amount sign = 1) const;
  [[nodiscard]] Instant busy_until(Position node, const NodeRecords& troubled);
  void take_unaccounted(Position node);
  void take_pool_uses(const Snapshot& cluster);
  void take_measured(Position node, const NodeLoad& measured, const NodeRecords& troubled);

  const NodeTable& machine_;
  const Config& config_;
  Timeline timeline_;
  NodeRestrictions restrictions_;
  Timeline licences_;
  std::vector<Availability> availability_;  // of each resource
  std::span<const NodeLoad> loads_;
  Strained strained_;
  std::vector<Position> busy_without_jobs_;
  mutable Amounts amounts_;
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
inline Instant expected_end(const Job& job, const JobRecord* record, Seconds walltime, const Config& config,
                            Instant now) {
  const auto start = job.state == JobState::running ? now - time_run(job, record, now) : now;
  return start + walltime <= now || job.state == JobState::exiting ? now + config.poll_interval : start + walltime;
}

// How long a suspended job needs its processors for.
inline Seconds time_left(const Job& job, const JobRecord* record, Seconds walltime, const Config& config, Instant now) {
  return std::max(walltime - time_run(job, record, now), config.poll_interval);
}

}  // namespace lanai

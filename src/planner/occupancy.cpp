#include "planner/occupancy.hpp"

#include <algorithm>

#include "planner/shapes.hpp"

namespace lanai {

const Allocation* present_allocation(const Job& job, const JobRecord* record) {
  const auto* start = record != nullptr && record->start ? &*record->start : nullptr;
  if (!holds_nodes(job.state)) {
    return start != nullptr && !start->confirmed && is_waiting(job.state) ? &start->allocation : nullptr;
  }
  // The manager does not say which part of a job lies where, so Lanai's own note of that is the better one.
  const bool knows_better = start != nullptr && (job.allocation.empty() || job.request.groups.size() > 1);
  return knows_better ? &start->allocation : &job.allocation;
}

Instant expected_end(const Job& job, Seconds walltime, const Config& config, Instant now) {
  const auto start = job.state == JobState::running ? std::min(job.started.value_or(now), now) : now;
  return start + walltime <= now || job.state == JobState::exiting ? now + config.poll_interval : start + walltime;
}

Occupancy::Occupancy(const Machine& machine, const Config& config, const NodeRecords& troubled, Instant now)
    : machine_{machine},
      config_{config},
      now_{now},
      timeline_{machine.empty_timeline(now)},
      amounts_(machine.resources().size()) {
  for (NodeIndex index = 0; index < machine.nodes().size(); ++index) {
    const auto& node = machine.nodes()[index];
    if (node.state != NodeState::up) take_procs(index, machine.procs(index), now + config.poll_interval);
    // The server can leak a slot for good, and a reservation that waited for it would idle the cluster.
    if (node.unaccounted_procs > 0) take_procs(index, node.unaccounted_procs, now + forever);
  }
  for (const auto& [name, record] : troubled) {
    if (const auto index = machine.nodes().find(name)) take_procs(*index, machine.procs(*index), record.avoided_until);
  }
}

void Occupancy::take_present(const Job& job, const JobRecord* record, Seconds walltime) {
  const auto* allocation = present_allocation(job, record);
  if (allocation == nullptr) return;
  const Window window{now_, expected_end(job, walltime, config_, now_)};
  if (job.state != JobState::suspended) {
    take(job, *allocation, window);
    return;
  }
  auto kept = *allocation;
  for (auto& share : kept) share.resources.add(resource::procs, -share.resources.procs());
  take(job, kept, window);
}

void Occupancy::take(const Job& job, const Allocation& allocation, Window window) {
  change(job, allocation, window, &Timeline::take);
}

void Occupancy::give_back(const Job& job, const Allocation& allocation, Window window) {
  change(job, allocation, window, &Timeline::give_back);
}

void Occupancy::take_procs(NodeIndex node, Amount procs, Instant until) {
  timeline_.take(node, {now_, until}, std::span{&procs, 1});
}

void Occupancy::change(const Job& job, const Allocation& allocation, Window window, decltype(&Timeline::take) how) {
  const bool exclusive = is_exclusive(job.request, config_) && job.state != JobState::suspended;
  for (const auto& share : allocation) {
    const auto node = machine_.nodes().find(share.node);
    if (!node) continue;
    std::ranges::transform(machine_.resources(), amounts_.begin(), [&](Name name) { return share.resources[name]; });
    if (exclusive) amounts_.front() = std::max(amounts_.front(), machine_.procs(*node));
    (timeline_.*how)(*node, window, amounts_);
  }
}

}  // namespace lanai

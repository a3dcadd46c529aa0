#include "planner/occupancy.hpp"

#include <algorithm>

#include "planner/shapes.hpp"

namespace lanai {
namespace {

// How long work that the manager does not list is expected to last.
constexpr std::chrono::hours unknown_work{1};

}  // namespace

const Allocation* present_allocation(const Job& job, const JobRecord* record) {
  const auto* start = record != nullptr && record->start ? &*record->start : nullptr;
  if (!holds_nodes(job.state)) {
    return start != nullptr && !start->confirmed && is_waiting(job.state) ? &start->allocation : nullptr;
  }
  // The manager does not say which part of a job lies where, so Lanai's own note of that is the better one.
  const bool knows_better = start != nullptr && (job.allocation.empty() || job.request.groups.size() > 1);
  return knows_better ? &start->allocation : &job.allocation;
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
    if (node.unaccounted_procs > 0) take_procs(index, node.unaccounted_procs, now + unknown_work);
  }
  for (const auto& [name, record] : troubled) {
    if (const auto index = machine.nodes().find(name)) take_procs(*index, machine.procs(*index), record.avoided_until);
  }
}

void Occupancy::take_present(const Job& job, const JobRecord* record, Seconds walltime) {
  const auto* allocation = present_allocation(job, record);
  if (allocation == nullptr) return;
  if (job.state == JobState::suspended) {
    auto kept = *allocation;
    for (auto& share : kept) share.resources.add(resource::procs, -share.resources.procs());
    take(job, kept, {now_, now_ + walltime});
    return;
  }
  const bool under_way = job.state == JobState::running || job.state == JobState::exiting;
  auto end = std::min(under_way ? job.started.value_or(now_) : now_, now_) + walltime;
  if (end <= now_ || job.state == JobState::exiting) end = now_ + config_.poll_interval;
  take(job, *allocation, {now_, end});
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

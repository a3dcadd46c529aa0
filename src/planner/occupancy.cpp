#include "planner/occupancy.hpp"

#include <algorithm>

#include "planner/shapes.hpp"

namespace lanai {

// A suspended job keeps all but its processors.
void Occupancy::for_each_share(const Job& job, const Allocation& allocation, const auto& visit) {
  const bool exclusive = is_exclusive(job.request, config_);
  for (const auto& share : allocation) {
    const auto node = machine_.find(share.node);
    if (!node) continue;
    std::ranges::transform(machine_.resources(), amounts_.begin(), [&](Name name) { return share.resources[name]; });
    if (exclusive) amounts_.front() = std::max(amounts_.front(), machine_.procs(*node));
    if (job.state == JobState::suspended) amounts_.front() = 0;
    visit(*node);
  }
}

void Occupancy::occupy(const Job& job, const Allocation& allocation, Instant until) {
  for_each_share(job, allocation, [&](Position node) { timeline_.occupy(node, until, amounts_); });
}

void Occupancy::vacate(const Job& job, const Allocation& allocation, Instant until) {
  for_each_share(job, allocation, [&](Position node) { timeline_.vacate(node, until, amounts_); });
}

void Occupancy::take(const Job& job, const Allocation& allocation, Window window) {
  for_each_share(job, allocation, [&](Position node) { timeline_.take(node, window, amounts_); });
}

void Occupancy::give_back(const Job& job, const Allocation& allocation, Window window) {
  for_each_share(job, allocation, [&](Position node) { timeline_.give_back(node, window, amounts_); });
}

void Occupancy::take_unusable(const NodeRecords& troubled) {
  const auto now = timeline_.now();
  const auto take_procs = [&](Position node, Amount procs, Instant until) {
    timeline_.take(node, {now, until}, std::span{&procs, 1});
  };
  for (const auto node : machine_.hindered()) {
    const auto& data = machine_.node(node);
    if (data.state != NodeState::up) take_procs(node, machine_.procs(node), now + config_.poll_interval);
    // The server can leak a slot for good, and a reservation that waited for it would idle the cluster.
    if (data.unaccounted_procs > 0) take_procs(node, data.unaccounted_procs, now + forever);
  }
  for (const auto& [name, record] : troubled) {
    if (const auto node = machine_.find(name)) take_procs(*node, machine_.procs(*node), record.avoided_until);
  }
}

}  // namespace lanai

// The fault simulation's last check: once all jobs have ended, it compares what the daemon has counted and charged with
// what really ran on the server.
#pragma once

#include "faults/faulty_server.hpp"
#include "support/fake_allocation_manager.hpp"

namespace lanai::test {

struct AccountingRecords {
  const SchedulerState& state;
  const std::vector<StatisticsLine>& lines;         // one for each run that has been counted
  const FakeAllocationManager* allocation_manager;  // null if there is none
};

// A run that began and ended unseen is looked for by its time, and so can be missed if a list is partial or a clock is
// wrong. One that is missing from several lists may be charged in parts, but counted only once.
inline void audit_job(World& world, const FaultyServer& server, const FaultyServer::Entry& entry,
                      const AccountingRecords& records) {
  const auto& id = entry.job.id;
  const bool may_be_in_parts = entry.omissions > (server.lists_finished_jobs() ? 1 : 0);
  const auto check_count = [&](std::ptrdiff_t count, bool may_be_more, std::string_view what) {
    world.require(count <= 1 || may_be_more, fmt::format("job {} is {} twice", id, what));
    world.require(count > 0 || !entry.ended_running || world.occurred.has(Fault::partial_lists) ||
                      world.occurred.has(Fault::clock_jumps),
                  fmt::format("job {} is never {}", id, what));
  };
  // A run that was counted while it was missing may turn out to have been requeued.
  const auto lines =
      std::ranges::count_if(records.lines, [&](const auto& line) { return cut(line.text, " ").first == id; });
  check_count(lines, may_be_in_parts && lines <= entry.job.start_count, "counted");
  if (records.allocation_manager == nullptr) return;
  // A part ends by the daemon's clock, and a run begins by the server's.
  const bool clocks_mix = may_be_in_parts && world.occurred.has(Fault::clock_jumps);
  std::vector<Window> charged;
  for (const auto& each : records.allocation_manager->runs) {
    if (each.first.first != id) continue;
    const auto repeats = [&](Window other) {
      return other == each.second || (other.overlaps(each.second) && !clocks_mix);
    };
    world.require(std::ranges::none_of(charged, repeats), fmt::format("job {} is charged twice for one time", id));
    charged.push_back(each.second);
  }
  // A run that vanishes is charged up to the daemon's time. If that clock is behind, the server's log adds the rest.
  check_count(std::ssize(charged), may_be_in_parts || world.occurred.has(Fault::clock_jumps), "charged");
}

inline void audit(World& world, const FaultyServer& server, const AccountingRecords& records) {
  for (const auto& entry : server.entries()) audit_job(world, server, entry, records);
  if (records.allocation_manager != nullptr) {
    for (const auto& [job, bill] : records.allocation_manager->set_aside)
      world.require(false, "funds stay set aside for job " + job);
    for (const auto& [job, bill] : records.allocation_manager->charges)
      world.require(bill.duration < 1h, "the clock's jump is charged to job " + job);
  }
  double usage = 0;
  if (const auto found = records.state.accounts.usage.find(whole_system); found != records.state.accounts.usage.end()) {
    for (const auto& slice : found->second) usage += slice.amount;
  }
  world.require(
      usage <= server.most_usage() || world.occurred.has(Fault::clock_jumps),
      fmt::format("fairshare has {} processor-seconds, and at most {} were used", usage, server.most_usage()));
}

}  // namespace lanai::test

// The fault simulation's record of the commands that the daemon has acknowledged, and the checks that none of them is
// lost or broken.
#pragma once

#include <set>

#include "daemon/loop/rm_call.hpp"
#include "faults/faulty_server.hpp"

namespace lanai::test {

// Before a command, the simulation removes its job from these lists, and adds it again once the command is
// acknowledged. So nothing is expected of a command that a crash has interrupted.
struct Invariants {
  struct Maintenance {
    std::string name;
    Name node;
    Window window;
  };

  std::map<std::string, bool> held;  // by job: true if held, false if released
  std::set<std::string> too_late;    // held with the warning that the start had been sent
  std::map<std::string, std::int64_t> priorities;
  std::vector<Maintenance> maintenance;
  std::optional<bool> stopped;
  std::set<std::string> run_by_command;  // a stop does not hold for these

  void check_kept(World& world, FaultyServer& server, const SchedulerState& stored) {
    if (!world.violations.empty()) return;
    const auto record_of = [&](const std::string& id) { return stored.draft(id, server.entry(id).job.created); };
    for (const auto& [id, is_held] : held) {
      if (!server.entry(id).ended && record_of(id).system_hold.has_value() != is_held)
        world.require(false, fmt::format("the {} of job {} is lost", is_held ? "hold" : "release", id));
    }
    for (const auto& [id, value] : priorities) {
      if (server.entry(id).job.state == JobState::queued && record_of(id).system_priority != SystemPriority{value})
        world.require(false, fmt::format("the priority of job {} is lost", id));
    }
    std::erase_if(maintenance, [&](const Maintenance& each) { return world.daemon_time() >= each.window.end; });
    for (const auto& each : maintenance) {
      if (std::ranges::count(stored.reservation_records, each.name + ".0", &ReservationRecord::key) != 1)
        world.require(false, fmt::format("reservation {} is lost", each.name));
    }
    if (stopped)
      world.require(stored.controls.is_stopped(world.daemon_time()) == *stopped, "a stop or a resumption is lost");
  }

  // Only a pass that acts may give, move or take away a waiting job's reservation.
  static void check_reservations_untouched(World& world, const SchedulerState& stored, const StateUpdate& changes,
                                           FaultyServer& server) {
    for (const auto& [id, record] : changes.jobs) {
      const auto& entry = server.entry(id);
      if (entry.ended || entry.omissions > 0) continue;
      world.require(stored.draft(id, entry.job.created).reservation == (record ? record->reservation : std::nullopt),
                    fmt::format("the reservation of job {} is changed without a pass", id));
    }
  }

  void check_start(World& world, const StartJob& start) const {
    const auto& id = start.job->id;
    world.require(!held.contains(id) || !held.at(id), fmt::format("the start of held job {} is sent", id));
    world.require(stopped != true || run_by_command.contains(id),
                  fmt::format("job {} is started while scheduling is stopped", id));
    for (const auto& each : maintenance) {
      const bool is_on_it = std::ranges::count(start.allocation, each.node, &NodeAllocation::node) > 0;
      world.require(!is_on_it || !each.window.contains(world.daemon_time()) || world.occurred.has(Fault::clock_jumps),
                    fmt::format("job {} is started in reservation {}", id, each.name));
    }
  }
};

}  // namespace lanai::test

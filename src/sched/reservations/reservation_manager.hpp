// Which standing and administrative reservations there are at a given time, and on which nodes.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/scheduler_state.hpp"
#include "sched/policy/inventory.hpp"

namespace lanai {

struct ActiveReservations {
  std::shared_ptr<const Reservations> reservations;  // the same object for as long as they are the same
  ReservationRecords reservation_records;            // as the SchedulerState should have them
  Instant next_change = end_of_time;
};

// It serves one Config and one Inventory. What it remembers never affects a result.
class ReservationManager {
 public:
  ReservationManager(const Config& config, const Inventory& inventory) : config_{config}, inventory_{inventory} {}

  const ActiveReservations& consult(const Snapshot& cluster, const SchedulerState& state, Instant now);

 private:
  const Config& config_;
  const Inventory& inventory_;
  std::vector<std::vector<NodeIndex>> suitable_;  // for each standing reservation
  ReservationRecords managers_;                   // the resource managers' own, which are not stored
  ActiveReservations agenda_;
  Window settled_;  // when the agenda is sure to hold, whatever the jobs do
};

}  // namespace lanai

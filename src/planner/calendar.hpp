// Which standing and administrative reservations there are at a given time, and on which nodes.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/ledger.hpp"
#include "policy/inventory.hpp"

namespace lanai {

struct Agenda {
  std::shared_ptr<const Reservations> reservations;  // the same object for as long as they are the same
  Bookings bookings;                                 // as the Ledger should have them
  Instant next_change = end_of_time;
};

// It serves one Config and one Inventory. What it remembers never affects a result.
class Calendar {
 public:
  Calendar(const Config& config, const Inventory& inventory) : config_{config}, inventory_{inventory} {}

  const Agenda& consult(const Snapshot& cluster, const Ledger& ledger, Instant now);

 private:
  const Config& config_;
  const Inventory& inventory_;
  std::vector<std::vector<NodeIndex>> suitable_;  // for each standing reservation
  Bookings managers_;                             // the resource managers' own, which are not stored
  Agenda agenda_;
  Window settled_;  // when the agenda is sure to hold, whatever the jobs do
};

}  // namespace lanai

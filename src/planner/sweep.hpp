// Finds the earliest time at which a shape fits.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/ledger.hpp"
#include "planner/placement.hpp"

namespace lanai {

// Goes forward through time, keeping the total room for each part, and tries a placement whenever every total suffices.
// A node joins in only at its first opening for a task.
class Sweep {
 public:
  Sweep(const Machine& machine, const Timeline& timeline, Placer& placer)
      : machine_{machine}, timeline_{timeline}, placer_{placer}, free_(machine.resources().size()) {}

  [[nodiscard]] std::optional<JobReservation> earliest(const Shape& shape, Seconds duration);

 private:
  // A time at which the room for one part on one node may change.
  struct Event {
    Instant at;
    std::uint32_t part;
    std::uint32_t node;
    Amount room;
  };

  void enrol(const Shape& shape, std::uint32_t place, Seconds duration);
  bool advance(Event& event, const Shape& shape, Seconds duration);
  void want_for(const Part& part);
  [[nodiscard]] std::optional<Instant> first_opening(const Shape& shape, std::size_t place, Position node,
                                                     Window window);

  const Machine& machine_;
  const Timeline& timeline_;
  Placer& placer_;

  // Scratch space, so that a sweep allocates nothing.
  Amounts free_;
  Amounts wanted_;  // for each part in turn, the least that makes a node of use to it
  std::vector<Event> events_;
  std::vector<Amount> lacking_;   // tasks, for each part
  std::vector<Instant> emptied_;  // a heap of the earliest times at which nodes are wholly free
  NodeSet met_;                   // the nodes that have had room
};

}  // namespace lanai

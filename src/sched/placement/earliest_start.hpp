// Finds the earliest time at which a layout fits.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/scheduler_state.hpp"
#include "sched/placement/placement.hpp"

namespace lanai {

// Goes forward through time, keeping the total room for each part, and tries a placement whenever every total suffices.
// A node joins in only at its first opening for a task.
class EarliestStartSearch {
 public:
  EarliestStartSearch(const NodeTable& machine, const Occupancy& occupancy, Placer& placer)
      : machine_{machine},
        occupancy_{occupancy},
        timeline_{occupancy.timeline()},
        placer_{placer},
        free_(machine.resources().size()) {}

  // For a window as long as `first`, and no earlier.
  [[nodiscard]] std::optional<JobReservation> earliest(const Layout& layout, Window first);

 private:
  // A time at which the room for one part on one node may change.
  struct Event {
    Instant at;
    std::uint32_t part;
    std::uint32_t node;
    Amount room;
  };

  void enrol(const Layout& layout, std::uint32_t place, Window first);
  bool advance(Event& event, const Layout& layout, Seconds duration);
  [[nodiscard]] Instant surely_fits(const Layout& layout, std::size_t place, Position node, Window opening);
  void want_for(const Chunk& part);
  [[nodiscard]] std::optional<Instant> first_opening(const Layout& layout, std::size_t place, Position node,
                                                     Window window);

  const NodeTable& machine_;
  const Occupancy& occupancy_;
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

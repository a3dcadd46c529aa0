// Finds room for a shape: in the best of its layouts, and with its licences.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "sched/placement/earliest_start.hpp"

namespace lanai {

class NodeAllocator {
 public:
  using Permission = std::function<bool(const Layout&)>;

  NodeAllocator(const NodeTable& machine, const Config& config, const Occupancy& occupancy)
      : machine_{machine},
        config_{config},
        occupancy_{occupancy},
        placer_{machine, config, occupancy},
        sweep_{machine, occupancy, placer_} {}

  // Whether there would be room on these nodes if nothing ran.
  [[nodiscard]] bool fits_when_idle(const Shape& shape, const NodeSet& among);
  [[nodiscard]] bool fits_now(const Shape& shape, Seconds walltime);
  // `shunned` nodes come last.
  [[nodiscard]] std::optional<Allocation> place_now(const Shape& shape, Seconds walltime, std::span<const Name> shunned,
                                                    const Permission& permits);
  [[nodiscard]] std::optional<JobReservation> earliest(const Shape& shape, Seconds walltime,
                                                       std::span<const Name> closed = {}, Instant not_before = {});

 private:
  [[nodiscard]] Instant now() const { return occupancy_.timeline().now(); }
  [[nodiscard]] std::optional<Instant> licensed_from(const Shape& shape, Instant start, Seconds duration) const;
  [[nodiscard]] std::optional<JobReservation> earliest(const Shape& shape, const Layout& layout, Seconds duration,
                                                       Instant not_before);
  const std::vector<const Layout*>& in_order(const Shape& shape, Seconds walltime);

  const NodeTable& machine_;
  const Config& config_;
  const Occupancy& occupancy_;
  Placer placer_;
  EarliestStartSearch sweep_;
  std::vector<const Layout*> order_;
};

}  // namespace lanai

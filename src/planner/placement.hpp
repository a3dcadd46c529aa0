// Finds nodes for a shape: in a given window, or at the earliest time that there are any.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/ledger.hpp"
#include "planner/shapes.hpp"

namespace lanai {

class Placer {
 public:
  enum class Among : std::uint8_t { nodes_in_service, all_nodes };

  Placer(const Machine& machine, const Timeline& timeline, Instant now, Among among = Among::nodes_in_service);

  // Whether there is room, without choosing the best nodes.
  [[nodiscard]] bool fits(const Shape& shape, Window window);
  // A job that starts now prefers nodes that are promised later on, and leaves the open ones to longer jobs. One that
  // starts later prefers nodes that are busy now, and leaves the idle ones to backfill. `shunned` nodes come last.
  [[nodiscard]] std::optional<Allocation> place(const Shape& shape, Window window, std::span<const Name> shunned = {});
  [[nodiscard]] std::optional<JobReservation> earliest(const Shape& shape, Seconds duration);

 private:
  struct Portion {
    NodeIndex node;
    std::size_t part;
    Amount tasks;
  };
  struct Search {
    const Shape& shape;
    Window window;
    bool ranked;
    std::span<const Name> shunned;
  };
  static constexpr std::size_t ranks = 3;

  bool search(const Search& search);
  bool place_part(const Search& search, std::size_t place);
  [[nodiscard]] std::size_t rank_of(NodeIndex node, const Search& search) const;
  Amount room(const Part& part, NodeIndex node, Window window);
  void occupy(const Shape& shape, const Portion& portion);
  void vacate();
  [[nodiscard]] Allocation allocation(const Shape& shape);
  [[nodiscard]] const std::vector<NodeIndex>& nodes_of(const Part& part) const;

  const Machine& machine_;
  const Timeline& timeline_;
  Instant now_;
  Among among_;

  // Workspace, so that a search allocates nothing.
  Amounts free_;
  std::vector<Portion> chosen_;
  std::array<std::vector<Portion>, ranks> offers_;
  std::vector<std::size_t> part_order_;
  std::vector<Amount> taken_;  // for each node and resource, by the parts already placed
  std::vector<std::uint8_t> used_;
};

}  // namespace lanai

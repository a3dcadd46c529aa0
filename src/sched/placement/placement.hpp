// Finds nodes for a layout in a given window.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sched/placement/full_node_cache.hpp"
#include "sched/placement/node_rank.hpp"

namespace lanai {

class Placer {
 public:
  Placer(const NodeTable& machine, const Config& config, const Occupancy& occupancy)
      : machine_{machine},
        occupancy_{occupancy},
        timeline_{occupancy.timeline()},
        shortages_{timeline_},
        ranker_{machine, config, occupancy},
        free_(machine.resources().size()) {}

  // Whether there would be room on these nodes if nothing ran.
  [[nodiscard]] bool fits_when_idle(const Layout& layout, const NodeSet& among);
  // Whether there is room, without choosing the best nodes.
  [[nodiscard]] bool fits_now(const Layout& layout, Seconds duration);
  // For how many of the first part's tasks.
  [[nodiscard]] Amount room_now(const Layout& layout, Seconds duration);

  // Nodes go by the affinity of their reservations, and then by NODEALLOCATIONPOLICY. A fixed order yields a little:
  // It prefers nodes that are promised later on, and leaves the open ones to longer jobs. `shunned` nodes come last.
  [[nodiscard]] std::optional<Allocation> place_now(const Layout& layout, Seconds duration,
                                                    std::span<const Name> shunned);
  // It prefers nodes that are busy now, and leaves the idle ones to backfill.
  [[nodiscard]] std::optional<Allocation> place_later(const Layout& layout, Window window, const NodeSet& among);

 private:
  struct Portion {
    Position node;
    std::size_t part;
    Amount tasks;
  };
  enum class Tier : std::uint8_t { positive, neutral, favoured, plain, negative };
  struct Search {
    const Layout& layout;
    std::optional<Window> window;  // none for an idle machine
    const NodeSet& among;
    bool ranked = false;
    std::span<const Name> shunned;
  };

  std::optional<Allocation> place(Search search);
  bool find(const Search& search);
  bool place_part(const Search& search, std::size_t place);
  [[nodiscard]] bool is_later(const Search& search) const {
    return search.window && search.window->start > timeline_.now();
  }
  bool place_in_order(const Search& search, std::size_t place, const auto& among, const auto& choose);
  void sort_by_affinity(const Search& search);
  [[nodiscard]] NodeSet::Word tier(const Search& search, Tier which, bool by_rank, std::size_t word) const;
  [[nodiscard]] bool is_last_resort(const Search& search, Position node, bool spares_idle) const;
  Amount room(const Search& search, const Chunk& part, Position node);
  void occupy(const Layout& layout, const Portion& portion);
  void vacate();
  [[nodiscard]] Allocation allocation(const Layout& layout);

  const NodeTable& machine_;
  const Occupancy& occupancy_;
  const Timeline& timeline_;
  FullNodeCache shortages_;
  NodeRanker ranker_;

  // Scratch space, so that a search allocates nothing.
  Amounts free_;
  std::vector<Portion> chosen_;
  std::vector<Portion> last_resorts_;
  std::vector<std::pair<NodeRanker::Rank, Portion>> ranked_;
  std::array<NodeSet, 3> by_affinity_;
  bool has_affinity_ = false;
  std::vector<std::size_t> part_order_;
  std::vector<Amount> taken_;  // for each node and resource, by the parts already placed
  std::vector<std::uint8_t> used_;
};

}  // namespace lanai

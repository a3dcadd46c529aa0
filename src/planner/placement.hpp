// Finds nodes for a shape in a given window.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "planner/shortages.hpp"

namespace lanai {

class Placer {
 public:
  Placer(const Machine& machine, const Timeline& timeline)
      : machine_{machine}, timeline_{timeline}, shortages_{timeline}, free_(machine.resources().size()) {}

  // Whether there would be room on these nodes if nothing ran.
  [[nodiscard]] bool fits_when_idle(const Shape& shape, const NodeSet& among);
  // Whether there is room, without choosing the best nodes.
  [[nodiscard]] bool fits_now(const Shape& shape, Seconds duration);
  // It prefers nodes that are promised later on, and leaves the open ones to longer jobs. `shunned` nodes come last.
  [[nodiscard]] std::optional<Allocation> place_now(const Shape& shape, Seconds duration,
                                                    std::span<const Name> shunned);
  // It prefers nodes that are busy now, and leaves the idle ones to backfill.
  [[nodiscard]] std::optional<Allocation> place_later(const Shape& shape, Window window, const NodeSet& among);

 private:
  struct Portion {
    Position node;
    std::size_t part;
    Amount tasks;
  };
  struct Search {
    const Shape& shape;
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
  [[nodiscard]] NodeSet::Word favoured(const Search& search, std::size_t word) const;
  [[nodiscard]] bool is_last_resort(const Search& search, Position node) const;
  Amount room(const Search& search, const Part& part, Position node);
  void occupy(const Shape& shape, const Portion& portion);
  void vacate();
  [[nodiscard]] Allocation allocation(const Shape& shape);

  const Machine& machine_;
  const Timeline& timeline_;
  Shortages shortages_;

  // Scratch space, so that a search allocates nothing.
  Amounts free_;
  std::vector<Portion> chosen_;
  std::vector<Portion> last_resorts_;
  std::vector<std::size_t> part_order_;
  std::vector<Amount> taken_;  // for each node and resource, by the parts already placed
  std::vector<std::uint8_t> used_;
};

}  // namespace lanai

// The allocation policies that look at the job, or at how busy each node is.
#pragma once

#include "sched/placement/occupancy.hpp"
#include "sched/placement/shapes.hpp"

namespace lanai {

class NodeRanker {
 public:
  // The lower comes first.
  using Rank = std::tuple<bool, double, std::ptrdiff_t>;

  NodeRanker(const NodeTable& machine, const Config& config, const Occupancy& occupancy)
      : machine_{machine}, config_{config}, occupancy_{occupancy}, free_(machine.resources().size()) {}

  // Otherwise the order is that of Position.
  [[nodiscard]] bool is_needed_for(const Layout& layout) const;
  [[nodiscard]] Rank rank(const Layout& layout, Position node, bool for_later);

 private:
  [[nodiscard]] double value_of(NodeTerm term, Position node) const;
  [[nodiscard]] double priority(Position node, bool preferred, bool for_later);

  const NodeTable& machine_;
  const Config& config_;
  const Occupancy& occupancy_;
  Amounts free_;
};

}  // namespace lanai

// FullNodeCache: remembers the nodes that a pass has found too full for a task, so that the Placer does not test every
// node again for each job of a long and varied queue.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "sched/placement/shapes.hpp"

namespace lanai {

// An entry lists the nodes that cannot supply some amount of one resource for some duration from now. Amounts and
// durations are rounded down, so similar requests share an entry, and a listed node is certain to be too full for the
// real request. An entry is cleared when the Timeline has gained free resources.
class FullNodeCache {
 public:
  explicit FullNodeCache(const Timeline& timeline) : timeline_{timeline} {}

  // Selects the entries that full_nodes() and record_full() work on. Selects none for a chunk that has at most 64
  // candidate nodes, as testing those is cheap.
  void select(const Chunk& chunk, Seconds duration);
  void select_none() { selected_.clear(); }

  // The nodes known to be too full for the selected request, in the form of NodeSet::word().
  [[nodiscard]] NodeSet::Word full_nodes(std::size_t word) const {
    NodeSet::Word nodes = 0;
    for (const auto& each : selected_) nodes |= each.nodes->word(word);
    return nodes;
  }
  // Call this for a node on which no task fitted. Lists the node if it cannot supply even the rounded request.
  void record_full(Position node);

 private:
  struct Key {
    std::size_t resource;
    Amount amount;
    Seconds duration;
    friend bool operator==(const Key&, const Key&) = default;
    [[nodiscard]] std::size_t hash() const;
  };
  struct Known {
    NodeSet nodes;
    std::uint64_t at_gains = 0;  // Timeline::gains() when `nodes` was last valid
  };
  struct SelectedEntry {
    Key key;
    NodeSet* nodes;
  };

  const Timeline& timeline_;
  std::unordered_map<Key, Known, OwnHash> known_;
  std::vector<SelectedEntry> selected_;
  Amounts free_;
};

}  // namespace lanai

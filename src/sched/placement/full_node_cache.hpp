// Remembers which nodes a pass has found too full, so that a queue of unlike jobs does not ask each node for each job.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "sched/placement/shapes.hpp"

namespace lanai {

// A shortage is that a node cannot give so much of one resource for so long from now. Amounts and times are rounded
// down, so that like needs share what is known, and so it only ever rules out nodes that have no room.
class FullNodeCache {
 public:
  explicit FullNodeCache(const Timeline& timeline) : timeline_{timeline} {}

  // Says what the next calls are about. A part with few nodes is not worth remembering anything for.
  void ask_about(const Chunk& part, Seconds duration);
  void ask_about_nothing() { asked_.clear(); }

  // The nodes that are known to have no room, as NodeSet::word() gives them.
  [[nodiscard]] NodeSet::Word known(std::size_t word) const {
    NodeSet::Word nodes = 0;
    for (const auto& each : asked_) nodes |= each.nodes->word(word);
    return nodes;
  }
  // For a node that has turned out to have none.
  void learn_from(Position node);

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
    std::uint64_t at_gains = 0;
  };
  struct Question {
    Key key;
    NodeSet* nodes;
  };

  const Timeline& timeline_;
  std::unordered_map<Key, Known, OwnHash> known_;
  std::vector<Question> asked_;
  Amounts free_;
};

}  // namespace lanai

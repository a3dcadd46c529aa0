#include "sched/placement/full_node_cache.hpp"

#include <bit>
#include <utility>

namespace lanai {
namespace {

// Keeps only the `digits` most significant bits.
Amount round_down(Amount amount, unsigned digits) {
  const auto bits = static_cast<std::uint64_t>(amount);
  const auto dropped = static_cast<unsigned>(std::bit_width(bits >> digits));
  return static_cast<Amount>(bits >> dropped << dropped);
}

}  // namespace

std::size_t FullNodeCache::Key::hash() const {
  std::size_t seed = 0;
  mix_hash(seed, resource, amount, duration.count());
  return seed;
}

void FullNodeCache::select(const Chunk& chunk, Seconds duration) {
  selected_.clear();
  if (chunk.selection->size <= NodeSet::word_bits) return;
  free_.resize(chunk.need.size());
  for (std::size_t resource = 0; resource < chunk.need.size(); ++resource) {
    if (chunk.need[resource] == 0) continue;
    const Key key{resource, round_down(chunk.need[resource], resource == 0 ? 4 : 2),
                  Seconds{round_down(duration.count(), 1)}};
    auto& known = known_[key];
    if (std::exchange(known.at_gains, timeline_.gains()) != timeline_.gains()) known.nodes.clear();
    selected_.push_back({key, &known.nodes});
  }
}

void FullNodeCache::record_full(Position node) {
  if (selected_.empty()) return;
  timeline_.least_free(node, {timeline_.now(), timeline_.now() + selected_.front().key.duration}, free_);
  for (const auto& [key, nodes] : selected_) {
    if (free_[key.resource] < key.amount) nodes->insert(node);
  }
}

}  // namespace lanai

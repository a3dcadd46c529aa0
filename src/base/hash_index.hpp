// HashIndex finds the position of an item in a list by the item's hash. It is an open-addressing table that is built
// once, in one allocation. The caller keeps the list, and compares the items.
#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <vector>

namespace lanai {

class HashIndex {
 public:
  HashIndex() : HashIndex{0, [](std::size_t position) { return position; }} {}
  // Indexes a list of `count` items. `hash_at(position)` returns the hash of the item at that position.
  HashIndex(std::size_t count, const auto& hash_at) : slots_(std::bit_ceil(count + (count / 2) + 1)) {
    for (std::size_t position = 0; position < count; ++position) {
      const std::size_t hash = hash_at(position);
      auto slot = first_slot(hash);
      while (slots_[slot].position != none) slot = next_slot(slot);
      slots_[slot] = {hash, position};
    }
  }

  // The first position whose item has this hash and for which `is_match(position)` is true, if there is any.
  [[nodiscard]] std::optional<std::size_t> find(std::size_t hash, const auto& is_match) const {
    for (auto slot = first_slot(hash); slots_[slot].position != none; slot = next_slot(slot)) {
      if (slots_[slot].hash == hash && is_match(slots_[slot].position)) return slots_[slot].position;
    }
    return std::nullopt;
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};
  struct Slot {
    std::size_t hash = 0;
    std::size_t position = none;  // `none` in an empty slot
  };

  // The bits are mixed because a pointer's hash is its address, whose low bits hardly vary.
  [[nodiscard]] std::size_t first_slot(std::size_t hash) const {
    return ((hash * 0x9e3779b97f4a7c15U) >> 32U) & (slots_.size() - 1);
  }
  [[nodiscard]] std::size_t next_slot(std::size_t slot) const { return (slot + 1) & (slots_.size() - 1); }

  std::vector<Slot> slots_;
};

}  // namespace lanai

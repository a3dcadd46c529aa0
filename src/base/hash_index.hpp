// HashIndex finds the position of an item in a list by the item's hash. It is an open-addressing table that is built
// once, in one allocation. The caller keeps the list, and compares the items.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace lanai {

class HashIndex {
 public:
  HashIndex() : HashIndex{0, [](std::size_t position) { return position; }} {}
  // Indexes a list of `count` items. `hash_at(position)` returns the hash of the item at that position.
  HashIndex(std::size_t count, const auto& hash_at) : slots_(slots_for(count)) { add_up_to(count, hash_at); }

  // The index of a list that has grown to `count` items, and still begins with items of the same hashes.
  [[nodiscard]] HashIndex extended(std::size_t count, const auto& hash_at) const {
    if (slots_for(count) != slots_.size()) return {count, hash_at};
    auto copy = *this;
    copy.add_up_to(count, hash_at);
    return copy;
  }

  // The first position whose item has this hash and for which `is_match(position)` is true, if there is any. Items with
  // other hashes may be tested too.
  [[nodiscard]] std::optional<std::size_t> find(std::size_t whole_hash, const auto& is_match) const {
    const auto hash = mixed(whole_hash);
    for (auto slot = first_slot(hash); slots_[slot].position != none; slot = next_slot(slot)) {
      if (slots_[slot].hash == hash && is_match(slots_[slot].position)) return slots_[slot].position;
    }
    return std::nullopt;
  }

 private:
  static constexpr std::uint32_t none = ~std::uint32_t{0};
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t position = none;  // `none` in an empty slot
  };

  static std::size_t slots_for(std::size_t count) { return std::bit_ceil(count + (count / 2) + 1); }
  void add_up_to(std::size_t count, const auto& hash_at) {
    for (auto position = count_; position < count; ++position) {
      const auto hash = mixed(hash_at(position));
      auto slot = first_slot(hash);
      while (slots_[slot].position != none) slot = next_slot(slot);
      slots_[slot] = {hash, static_cast<std::uint32_t>(position)};
    }
    count_ = count;
  }
  // The bits are mixed because a pointer's hash is its address, whose low bits hardly vary.
  static std::uint32_t mixed(std::size_t hash) {
    return static_cast<std::uint32_t>((hash * 0x9e3779b97f4a7c15U) >> 32U);
  }
  [[nodiscard]] std::size_t first_slot(std::uint32_t hash) const { return hash & (slots_.size() - 1); }
  [[nodiscard]] std::size_t next_slot(std::size_t slot) const { return (slot + 1) & (slots_.size() - 1); }

  std::vector<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace lanai

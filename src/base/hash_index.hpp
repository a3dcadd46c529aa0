// Finds items of a list by their hashes: one flat table, with no allocation for each item.
#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <vector>

namespace lanai {

class HashIndex {
 public:
  HashIndex() : HashIndex{0, [](std::size_t place) { return place; }} {}
  HashIndex(std::size_t count, const auto& hash_at) : slots_(std::bit_ceil(count + (count / 2) + 1)) {
    for (std::size_t place = 0; place < count; ++place) {
      const std::size_t hash = hash_at(place);
      auto slot = home_of(hash);
      while (slots_[slot].place != none) slot = after(slot);
      slots_[slot] = {hash, place};
    }
  }

  // The first place in the list that has this hash, and of which `wanted` is true.
  [[nodiscard]] std::optional<std::size_t> find(std::size_t hash, const auto& wanted) const {
    for (auto slot = home_of(hash); slots_[slot].place != none; slot = after(slot)) {
      if (slots_[slot].hash == hash && wanted(slots_[slot].place)) return slots_[slot].place;
    }
    return std::nullopt;
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};
  struct Slot {
    std::size_t hash = 0;
    std::size_t place = none;
  };

  // Stirred, as the hash of an address is the address.
  [[nodiscard]] std::size_t home_of(std::size_t hash) const {
    return ((hash * 0x9e3779b97f4a7c15U) >> 32U) & (slots_.size() - 1);
  }
  [[nodiscard]] std::size_t after(std::size_t slot) const { return (slot + 1) & (slots_.size() - 1); }

  std::vector<Slot> slots_;
};

}  // namespace lanai

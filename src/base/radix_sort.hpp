// radix_sort(): a stable sort by a whole number, in linear time. On a long queue it is several times as fast as
// std::sort.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace lanai {

// Sorts by ascending `key_of(item)`, which is called once for each item. Items with equal keys keep their order.
template <typename Item>
void radix_sort(std::vector<Item>& items, const auto& key_of) {
  constexpr std::size_t too_few = 64;
  constexpr unsigned digit_bits = 8;
  constexpr std::size_t digits = std::size_t{1} << digit_bits;
  struct Keyed {
    std::int64_t key;
    Item item;
  };
  std::vector<Keyed> keyed(items.size());
  std::ranges::transform(items, keyed.begin(), [&](const Item& item) { return Keyed{key_of(item), item}; });
  if (items.size() <= too_few) {
    std::ranges::stable_sort(keyed, {}, &Keyed::key);
  } else {
    const auto [lowest, highest] = std::ranges::minmax(keyed, {}, &Keyed::key);
    const auto distance = [base = static_cast<std::uint64_t>(lowest.key)](const Keyed& each) {
      return static_cast<std::uint64_t>(each.key) - base;
    };
    std::vector<Keyed> sorted(items.size());
    for (unsigned shift = 0; shift < 64 && distance(highest) >> shift != 0; shift += digit_bits) {
      std::array<std::size_t, digits> places{};
      for (const auto& each : keyed) ++places.at((distance(each) >> shift) % digits);
      std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
      for (const auto& each : keyed) sorted[places.at((distance(each) >> shift) % digits)++] = each;
      keyed.swap(sorted);
    }
  }
  std::ranges::transform(keyed, items.begin(), &Keyed::item);
}

}  // namespace lanai

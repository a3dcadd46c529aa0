// For loops over objects that lie apart in memory, and would otherwise spend most of their time waiting for it.
#pragma once

#include <cstddef>

namespace lanai {

// How many turns of a loop ahead to ask.
inline constexpr std::size_t prefetch_distance = 8;

template <typename Object>
void prefetch(const Object& object) {
  constexpr std::size_t cache_line = 64;
  const auto* const bytes = reinterpret_cast<const std::byte*>(&object);
  for (std::size_t offset = 0; offset < sizeof object; offset += cache_line) __builtin_prefetch(bytes + offset);
}

}  // namespace lanai

// prefetch() asks the CPU to load an object into its cache ahead of use. It speeds up loops over many objects that are
// scattered in memory, such as the jobs of a large queue.
#pragma once

#include <cstddef>

namespace lanai {

// While a loop works on item i, it should prefetch item i + prefetch_distance.
inline constexpr std::size_t prefetch_distance = 8;

template <typename Object>
void prefetch(const Object& object) {
  constexpr std::size_t cache_line = 64;
  const auto* const bytes = reinterpret_cast<const std::byte*>(&object);
  for (std::size_t offset = 0; offset < sizeof object; offset += cache_line) __builtin_prefetch(bytes + offset);
}

}  // namespace lanai

// Combines the hashes of a value's parts.
#pragma once

#include <cstddef>
#include <functional>

namespace lanai {

template <typename... Parts>
void mix_hash(std::size_t& seed, const Parts&... parts) {
  ((seed = (seed ^ std::hash<Parts>{}(parts)) * 0x9e3779b97f4a7c15U, seed ^= seed >> 29U), ...);
}

// For keys that have a hash() of their own.
struct OwnHash {
  std::size_t operator()(const auto& key) const { return key.hash(); }
};

}  // namespace lanai

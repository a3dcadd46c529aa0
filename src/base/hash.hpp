// Helpers for hashing keys that have several fields, for use in unordered containers.
#pragma once

#include <cstddef>
#include <functional>

namespace lanai {

// Mixes the hash of each part into `seed`. The multiplier is 2^64 / the golden ratio, which spreads the bits well.
template <typename... Parts>
void mix_hash(std::size_t& seed, const Parts&... parts) {
  ((seed = (seed ^ std::hash<Parts>{}(parts)) * 0x9e3779b97f4a7c15U, seed ^= seed >> 29U), ...);
}

// The hasher for a key type that has a hash() member.
struct OwnHash {
  std::size_t operator()(const auto& key) const { return key.hash(); }
};

}  // namespace lanai

// FlagSet<Enum>: a set of enumerators, kept as bits. The enumerators' values must be from 0 to 31.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace lanai {

template <typename Enum>
struct FlagSet {
  constexpr FlagSet() = default;
  constexpr FlagSet(std::initializer_list<Enum> flags) {
    for (const auto flag : flags) add(flag);
  }

  [[nodiscard]] constexpr bool has(Enum flag) const { return (bits & bit(flag)) != 0; }
  constexpr void add(Enum flag) { bits |= bit(flag); }
  constexpr void add(FlagSet more) { bits |= more.bits; }
  constexpr void remove(Enum flag) { bits &= ~bit(flag); }
  constexpr void keep_only(FlagSet kept) { bits &= kept.bits; }

  friend bool operator==(FlagSet, FlagSet) = default;

  std::uint32_t bits = 0;

 private:
  static constexpr std::uint32_t bit(Enum flag) { return 1U << static_cast<unsigned>(flag); }
};

}  // namespace lanai

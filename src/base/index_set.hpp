// IndexSet: a set of positions in a list, with one bit for each. It visits its members in ascending order, at a cost of
// one step for every 64 positions that are not members.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lanai {

class IndexSet {
 public:
  // An empty set, for a list of `size` items.
  explicit IndexSet(std::size_t size) : words_((size + word_bits - 1) / word_bits) {}

  void insert(std::size_t index) { words_[index / word_bits] |= std::uint64_t{1} << (index % word_bits); }

  void for_each(const auto& visit) const {
    for (std::size_t word = 0; word < words_.size(); ++word) {
      for (auto bits = words_[word]; bits != 0; bits &= bits - 1)
        visit((word * word_bits) + static_cast<std::size_t>(std::countr_zero(bits)));
    }
  }

 private:
  static constexpr std::size_t word_bits = 64;

  std::vector<std::uint64_t> words_;
};

}  // namespace lanai

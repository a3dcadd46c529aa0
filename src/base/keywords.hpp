// Tables that pair words with values, such as the keywords of a parameter in maui.cfg with the enumerators that they
// select. A table is an array of Keyword, in any order. Several words may have the same meaning.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace lanai {

template <typename Meaning>
struct Keyword {
  std::string_view word;
  Meaning meaning;
};

// The meaning of exactly this word, or nullopt if the table lacks it.
template <typename Meaning, std::size_t Size>
constexpr std::optional<Meaning> meaning_of(const std::array<Keyword<Meaning>, Size>& keywords, std::string_view word) {
  for (const auto& keyword : keywords) {
    if (keyword.word == word) return keyword.meaning;
  }
  return std::nullopt;
}

// The first word with this meaning; empty if there is none.
template <typename Meaning, std::size_t Size>
constexpr std::string_view keyword_for(const std::array<Keyword<Meaning>, Size>& keywords, const auto& meaning) {
  for (const auto& keyword : keywords) {
    if (keyword.meaning == meaning) return keyword.word;
  }
  return "";
}

// For a static_assert on a table that is indexed by an enum: whether row i names enumerator i in its member `key`, for
// every enumerator up to `last`.
constexpr bool has_row_for_each(const auto& table, auto key, auto last) {
  for (std::size_t index = 0; index < table.size(); ++index) {
    if (static_cast<std::size_t>(table.at(index).*key) != index) return false;
  }
  return table.size() == static_cast<std::size_t>(last) + 1;
}

}  // namespace lanai

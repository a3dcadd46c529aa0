// How a report names its fields, once, for both writing and reading it as JSON.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

// A member's name is its field's.
#define LANAI_FIELDS(...)                                       \
  static constexpr std::string_view field_names = #__VA_ARGS__; \
  [[nodiscard]] auto fields() { return std::tie(__VA_ARGS__); } \
  [[nodiscard]] auto fields() const { return std::tie(__VA_ARGS__); }

namespace lanai {

// Names with their values, in order.
template <typename Value>
using Named = std::vector<std::pair<std::string, Value>>;

// 0 for a name that is not listed.
template <typename Value>
Value value_named(const Named<Value>& all, std::string_view name) {
  for (const auto& [each, value] : all) {
    if (each == name) return value;
  }
  return {};
}

}  // namespace lanai

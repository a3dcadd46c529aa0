// Expands the index ranges of a job array, such as "1,5-9:2" (first-last:step), for the TORQUE, OpenPBS and Grid Engine
// adapters.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lanai {

// What read_indexes() does with more than a million indexes: throw Error, or return only the first million.
enum class TooManyIndexes : bool { fail, truncate };

// Returns the indexes in the order written; none for "" or "-". Throws Error if a range is malformed.
inline std::vector<std::int64_t> read_indexes(std::string_view ranges, TooManyIndexes excess = TooManyIndexes::fail) {
  constexpr std::int64_t max_indexes = 1'000'000;
  std::vector<std::int64_t> indexes;
  for (const auto range : split(ranges == "-" ? "" : ranges, ", ")) {
    const auto [span, stride] = cut(range, ":");
    const auto first = parse_integer(cut(span, "-").first).value_or(-1);
    const auto last =
        span.find('-') != std::string_view::npos ? parse_integer(cut(span, "-").second).value_or(-1) : first;
    const auto step = stride.empty() ? 1 : parse_integer(stride).value_or(0);
    if (first < 0 || last < first || step < 1) throw Error{"'{}' is not a range of an array's jobs", range};
    const auto capacity_left = max_indexes - std::ssize(indexes);
    if ((last - first) / step >= capacity_left && excess == TooManyIndexes::fail)
      throw Error{"its array has more than {} jobs", max_indexes};
    for (std::int64_t steps = 0; steps <= (last - first) / step && steps < capacity_left; ++steps)
      indexes.push_back(first + (steps * step));
  }
  return indexes;
}

}  // namespace lanai

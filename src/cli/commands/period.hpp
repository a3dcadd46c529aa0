// Parses the period that setres and `lanai whatif` take as -s (start), and -e (end) or -d (duration).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace lanai::commands {

// Returns the start and the end in seconds since 1970. The start is nullopt without -s. The end is nullopt without -e,
// if -d is missing or INFINITY. A duration without a start counts from now. Throws Error.
std::pair<std::optional<std::int64_t>, std::optional<std::int64_t>> read_period(const std::string& start,
                                                                                const std::string& end,
                                                                                const std::string& duration);

}  // namespace lanai::commands

// A period in the future, as -s, -e and -d give it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace lanai::commands {

// Its start and end in seconds since 1970, where they are given. Throws Error.
std::pair<std::optional<std::int64_t>, std::optional<std::int64_t>> read_period(const std::string& start,
                                                                                const std::string& end,
                                                                                const std::string& duration);

}  // namespace lanai::commands

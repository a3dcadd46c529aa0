// Parses the times that `lanai history` and `lanai report` take as --from and --to.
#pragma once

#include <optional>
#include <string_view>

#include "base/time.hpp"

namespace lanai::commands {

// Accepts 2026-12-24, "2026-12-24 18:30", 18:30, an age such as 90m or 7d, or seconds since 1970. A date without a time
// means the start of that day, or its end if `is_end`. `text` must not be empty. Returns nullopt if it is malformed.
std::optional<Instant> parse_past_time(std::string_view text, bool is_end);

}  // namespace lanai::commands

// Sizes in bytes, as PBS writes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lanai {

inline constexpr std::int64_t megabyte = std::int64_t{1} << 20;
// A pebibyte. Larger sizes are cut to this, so that sums over a job's tasks on one node cannot overflow.
inline constexpr std::int64_t largest_size = std::int64_t{1} << 50;

// 512mb, 4GB, 1.5g, 10kw; a bare number is bytes.
std::optional<std::int64_t> parse_size(std::string_view text);
// The same, but a bare number is megabytes, as in maui.cfg.
std::optional<std::int64_t> parse_megabytes(std::string_view text);
// 100M, 900G, 23.5G.
std::string format_size(std::int64_t bytes);

}  // namespace lanai

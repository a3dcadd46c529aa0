// Parses and formats sizes of memory and disk, in the notation of PBS and Maui. All values are in bytes, and the units
// are powers of 1024.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lanai {

inline constexpr std::int64_t megabyte = std::int64_t{1} << 20;
// One pebibyte. Larger sizes are clamped to this, so that sums over a job's tasks on one node cannot overflow.
inline constexpr std::int64_t largest_size = std::int64_t{1} << 50;

// Reads 512mb, 4GB, 1.5g or 10kw (a word is 8 bytes). A bare number is bytes. Returns nullopt if malformed.
std::optional<std::int64_t> parse_size(std::string_view text);
// Like parse_size(), but a bare number is megabytes, as in maui.cfg. The result is still in bytes.
std::optional<std::int64_t> parse_megabytes(std::string_view text);
// Formats as 100M, 900G or 23.5G.
std::string format_size(std::int64_t bytes);

}  // namespace lanai

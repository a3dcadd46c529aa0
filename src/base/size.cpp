#include "base/size.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace lanai {
namespace {

constexpr std::string_view prefixes = "KMGTP";

}  // namespace

std::optional<std::int64_t> parse_size(std::string_view text) {
  if (text.empty() || !is_digit(text.front())) return std::nullopt;
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  if (error != std::errc{}) return std::nullopt;
  auto unit = upper({end, text.end()});
  if (const auto prefix = unit.empty() ? std::string_view::npos : prefixes.find(unit.front());
      prefix != std::string_view::npos) {
    number = std::ldexp(number, 10 * static_cast<int>(prefix + 1));
    unit.erase(0, 1);
  }
  if (!unit.empty() && unit != "B" && unit != "W") return std::nullopt;
  if (unit == "W") number *= 8;
  return static_cast<std::int64_t>(std::min(number, static_cast<double>(largest_size)));
}

std::optional<std::int64_t> parse_megabytes(std::string_view text) {
  return parse_size(!text.empty() && is_digit(text.back()) ? std::string{text} + "mb" : std::string{text});
}

std::string format_size(std::int64_t bytes) {
  if (bytes < 1024) return bytes == 0 ? "0" : fmt::format("{}B", bytes);
  auto number = static_cast<double>(bytes) / 1024;
  std::size_t prefix = 0;
  for (; number >= 1024 && prefix + 1 < prefixes.size(); ++prefix) number /= 1024;
  return fmt::format("{:.{}f}{}", number, number == std::floor(number) ? 0 : 1, prefixes[prefix]);
}

}  // namespace lanai

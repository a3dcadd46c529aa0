#include "cli/commands/past_time.hpp"

#include <algorithm>

#include "base/local_time.hpp"
#include "base/text.hpp"

namespace lanai::commands {
namespace {

std::optional<Seconds> time_unit(char letter) {
  switch (letter) {
    case 's': return Seconds{1};
    case 'm': return std::chrono::minutes{1};
    case 'h': return std::chrono::hours{1};
    case 'd': return std::chrono::days{1};
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Instant> parse_past_time(std::string_view text, bool is_end) {
  const auto now = wall_clock_now();
  const auto count = parse_integer(text.substr(0, text.size() - 1));
  if (const auto unit = time_unit(text.back()); unit && count && *count >= 0)
    return std::max(now - (std::min(*count, forever.count()) * *unit), Instant{});
  const auto [day_text, time_text] = cut(text, "T _");
  if (const auto day = parse_iso_day(day_text)) {
    const auto time = time_text.empty() ? Seconds{is_end ? 86'400 : 0} : parse_maui_duration(time_text);
    const bool is_valid = time && (time_text.empty() || time_text.find(':') != std::string_view::npos);
    return is_valid ? std::optional{local_instant(*day, *time)} : std::nullopt;
  }
  return parse_integer(text) > 24 ? parse_epoch(text) : parse_date(text, now);
}

}  // namespace lanai::commands

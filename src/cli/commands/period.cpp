#include "cli/commands/period.hpp"

#include "base/error.hpp"
#include "base/local_time.hpp"
#include "base/text.hpp"

namespace lanai::commands {
namespace {

void warn_if_ambiguous(std::string_view duration) {
  if (std::ranges::count(duration, ':') != 1) return;
  fmt::print(stderr, "WARNING:  {0} means hours and minutes, as in Maui; write {0}:00 or 00:{0:0>5}\n",
             printable(duration));
}

std::optional<std::int64_t> parse_future_time(const std::string& text, Instant now) {
  if (text.empty()) return std::nullopt;
  const auto date = parse_date(text, now);
  if (!date) throw Error{"'{}' is not HH[:MM[:SS]][_MO[/DD[/YY]]] or +[[DD:]HH:MM:]SS", text};
  if (text.starts_with('+')) warn_if_ambiguous(text.substr(1));
  return to_epoch(*date);
}

}  // namespace

std::pair<std::optional<std::int64_t>, std::optional<std::int64_t>> read_period(const std::string& start,
                                                                                const std::string& end,
                                                                                const std::string& duration) {
  const auto now = wall_clock_now();
  const auto first = parse_future_time(start, now);
  const auto last = parse_future_time(end, now);
  if (duration.empty() || duration == "INFINITY") return {first, last};
  if (last) throw Error{"give -e or -d, not both"};
  const auto length = parse_maui_duration(duration.substr(duration.starts_with('+') ? 1 : 0));
  if (!length) throw Error{"'{}' is not [[DD:]HH:MM:]SS", duration};
  warn_if_ambiguous(duration);
  return {first, first.value_or(to_epoch(now)) + length->count()};
}

}  // namespace lanai::commands

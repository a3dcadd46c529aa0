// The types for instants, durations and intervals, all in whole seconds, and their parsing and formatting in the
// notations of Maui and PBS. The parsers return nullopt for malformed text.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include "base/record.hpp"

namespace lanai {

using Seconds = std::chrono::seconds;
using Instant = std::chrono::sys_seconds;
// For deadlines and timers, which must not follow the wall clock when it is set.
using SteadyClock = std::chrono::steady_clock;
using SteadyTime = SteadyClock::time_point;

// A century: longer than any real duration, yet short enough that sums and products of durations cannot overflow.
inline constexpr Seconds forever = std::chrono::days{36'500};
// 99:23:59:59, the walltime that Maui gives a job that requests none.
inline constexpr Seconds unlimited_walltime = std::chrono::days{100} - Seconds{1};

constexpr Instant from_epoch(std::int64_t seconds) { return Instant{Seconds{seconds}}; }
constexpr std::int64_t to_epoch(Instant instant) { return instant.time_since_epoch().count(); }
constexpr double seconds_in(Seconds duration) { return static_cast<double>(duration.count()); }
Instant wall_clock_now();

// Later than any real instant. It is the end of an interval that never ends.
inline constexpr Instant end_of_time = Instant{3 * forever};

// An interval of time, from `start` up to, but not including, `end`.
struct Window {
  Instant start;
  Instant end;

  [[nodiscard]] Seconds length() const { return end - start; }
  [[nodiscard]] bool contains(Instant instant) const { return start <= instant && instant < end; }
  [[nodiscard]] Seconds overlap(Window other) const {
    return std::max(std::min(end, other.end) - std::max(start, other.start), Seconds{0});
  }
  [[nodiscard]] bool overlaps(Window other) const { return start < other.end && other.start < end; }

  friend bool operator==(Window, Window) = default;
  LANAI_FIELDS(start, end)
};

// Exponential backoff: min(first x 2^times, longest).
inline Seconds exponential_backoff(Seconds first, std::int64_t times, Seconds longest) {
  return std::min(first * (1U << static_cast<unsigned>(std::clamp<std::int64_t>(times, 0, 30))), longest);
}

// Reads [[[DD:]HH:]MM:]SS. A field may exceed its usual range. A total above `forever` is clamped to it.
std::optional<Seconds> parse_clock_duration(std::string_view text);
// Like parse_clock_duration(), but exactly two fields mean HH:MM, as they do in Maui.
std::optional<Seconds> parse_maui_duration(std::string_view text);
// Reads a number of seconds since 1970, up to the year 9999.
std::optional<Instant> parse_epoch(std::string_view text);

// Formats as 00:19:52, 1:59:49, 1:00:00:00 or -00:00:11, and `forever` as INFINITY.
std::string format_duration(Seconds duration);
// Fri Dec 25 10:33:05, in local time.
std::string format_date(Instant instant);
// Fri_Dec_25_2026, in local time.
std::string format_file_date(Instant instant);
// 1996-09-23, in local time.
std::string format_day(Instant instant);
// The local time of day. The date is added if it is not that of `now`, and the year if that differs too.
std::string format_time_near(Instant instant, Instant now);

}  // namespace lanai

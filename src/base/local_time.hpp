// Days and times of day as the site's clocks show them, by the process's time zone.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace lanai {

using Day = std::chrono::local_days;

Day day_of(Instant instant);
// When the clocks show so long after the day's midnight, however they are put forward or back meanwhile. A time that
// they show twice is the first, and one that they skip is the moment of the skip.
Instant when_clocks_show(Day day, Seconds after_midnight);

// 2026-12-25.
std::string format_iso_day(Day day);
std::optional<Day> parse_iso_day(std::string_view text);

// Maui's HH[:MM[:SS]][_MO[/DD[/YY]]], +DURATION or NOW. What is left out of the date is today's.
std::optional<Instant> parse_date(std::string_view text, Instant now);

}  // namespace lanai

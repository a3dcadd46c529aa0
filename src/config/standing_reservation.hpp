// A standing reservation (SRCFG): a reservation of nodes that maui.cfg defines, and that recurs each day or week or
// lasts for ever. sched/reservations turns it into one reservation for each period.
#pragma once

#include <array>
#include <cstdint>

#include "base/time.hpp"
#include "model/reservation.hpp"

namespace lanai {

struct StandingReservation {
  enum class Period : std::uint8_t { day, week, infinity };

  ReservationRules rules;  // what is reserved, and who may use it
  Period period = Period::day;
  std::int64_t depth = 2;  // how many periods are planned, counting the current one
  // For Period::day: the weekdays on which it begins, with Sunday at index 0.
  std::array<bool, 7> days{true, true, true, true, true, true, true};
  // Local times, counted from midnight for Period::day, and from the start of Sunday for Period::week. An end that is
  // not after the start falls in the next day or week.
  Seconds start_of_day{};
  Seconds end_of_day{};
  Seconds start_of_week{};
  Seconds end_of_week{};
};

}  // namespace lanai

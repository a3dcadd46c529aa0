#include "openpbs/recurrence.hpp"

#include <libical/ical.h>

#include <memory>
#include <string>

#include "base/text.hpp"

namespace lanai::openpbs {

std::vector<Instant> later_starts(const rm::Record& reservation) {
  const std::string text{reservation.get("reserve_rrule")};
  const auto start = parse_epoch(reservation.get("reserve_start"));
  const auto left = parse_integer(reservation.get("reserve_count")).value_or(1) -
                    parse_integer(reservation.get("reserve_index")).value_or(1);
  std::vector<Instant> starts;
  if (text.empty() || !start || left <= 0) return starts;

  auto* zone = icaltimezone_get_builtin_timezone(std::string{reservation.get("reserve_timezone")}.c_str());
  if (zone == nullptr) zone = icaltimezone_get_utc_timezone();
  // Ignore the rule's COUNT and UNTIL. They apply from the first occurrence, which may be past, and the server has
  // already turned them into reserve_count.
  auto rule = icalrecurrencetype_from_string(text.c_str());
  rule.count = 0;
  rule.until = icaltime_null_time();
  const std::unique_ptr<icalrecur_iterator, decltype(&icalrecur_iterator_free)> occurrences{
      icalrecur_iterator_new(rule, icaltime_from_timet_with_zone(to_epoch(*start), 0, zone)), &icalrecur_iterator_free};
  while (occurrences && std::ssize(starts) < left) {
    const auto next = icalrecur_iterator_next(occurrences.get());
    if (icaltime_is_null_time(next) != 0) break;
    if (const auto time = from_epoch(icaltime_as_timet_with_zone(next, zone)); time > *start) starts.push_back(time);
  }
  return starts;
}

}  // namespace lanai::openpbs

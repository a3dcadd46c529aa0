// TimeZone sets the process's time zone for the length of a test, and restores it afterwards.
#pragma once

#include <cstdlib>
#include <ctime>

namespace lanai::test {

// NOLINTBEGIN(concurrency-mt-unsafe): the tests have one thread
class TimeZone {
 public:
  explicit TimeZone(const char* zone = "UTC") { set(zone); }
  TimeZone(const TimeZone&) = delete;
  TimeZone& operator=(const TimeZone&) = delete;
  ~TimeZone() { set("UTC"); }

 private:
  static void set(const char* zone) {
    ::setenv("TZ", zone, 1);
    ::tzset();
  }
};
// NOLINTEND(concurrency-mt-unsafe)

// In 2027, its clocks go forward on 28 March and back on 31 October.
inline constexpr const char* central_europe = "CET-1CEST,M3.5.0,M10.5.0/3";

}  // namespace lanai::test

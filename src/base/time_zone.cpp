#include "base/time_zone.hpp"

#include <cstdlib>
#include <ctime>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "base/os/host.hpp"
#include "base/size.hpp"
#include "base/text.hpp"

namespace lanai {

// The last line of a zoneinfo file is the zone's POSIX rule. Without such a file, the time is UTC.
std::string time_zone_rule() {
  auto named = environment("TZ");
  if (named.starts_with(':')) named.erase(0, 1);
  if (!named.empty() && !named.starts_with('/')) return named;
  try {
    const auto zone = read_file(named.empty() ? "/etc/localtime" : named, megabyte);
    const auto lines = split(zone, "\n");
    return !lines.empty() && is_plain_ascii(lines.back()) ? std::string{lines.back()} : "UTC0";
  } catch (const Error&) {
    return "UTC0";
  }
}

void adopt_time_zone(const std::string& rule) {
  ::setenv("TZ", rule.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): see the declaration
  ::tzset();
}

}  // namespace lanai

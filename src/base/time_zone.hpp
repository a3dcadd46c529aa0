// Reads and sets the process's time zone as one string. `lanai dump` saves that string with a pass's input, so that
// the pass can be replayed on a host in another zone.
#pragma once

#include <string>

namespace lanai {

// A value for $TZ that means this process's zone. It is $TZ itself, unless that is unset or names a file; and then the
// POSIX rule of the zone, such as CET-1CEST,M3.5.0,M10.5.0/3.
std::string time_zone_rule();
// Makes `rule` this process's time zone. It calls setenv(), so no other thread may be running.
void adopt_time_zone(const std::string& rule);

}  // namespace lanai

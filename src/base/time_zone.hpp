// The process's time zone, in a form that another host can take over.
#pragma once

#include <string>

namespace lanai {

// As for $TZ: its value, or else the present rule of the system's zone, such as CET-1CEST,M3.5.0,M10.5.0/3.
std::string time_zone_rule();
// Only while there is one thread.
void adopt_time_zone(const std::string& rule);

}  // namespace lanai

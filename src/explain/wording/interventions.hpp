// Words for preemption and enforcement.
#pragma once

#include <string>

#include "model/intervention.hpp"

namespace lanai {

// "requeued", ...
std::string_view past_of(JobAction act);
// With the rule and the measured value: "for using 2G of memory where it asked for 1G (maui.cfg:3: ...)".
std::string grounds_of(const Intervention& intervention);
// What has become of it, in a sentence or two.
std::string describe(const Intervention& intervention, Instant now);

}  // namespace lanai

// AdaptiveScale: the site-wide figures of the ADAPTIVE policy in one pass. sched/policy/adaptive.hpp has the formulas.
#pragma once

#include "base/time.hpp"

namespace lanai {

struct AdaptiveScale {
  Seconds wait_bound = forever;
  bool is_automatic = false;  // ADAPTIVEMAXWAIT is AUTO, so wide jobs have a shorter bound
  double full_width = 1;      // a job on this many processors or more has a width of 1

  friend bool operator==(const AdaptiveScale&, const AdaptiveScale&) = default;
};

}  // namespace lanai

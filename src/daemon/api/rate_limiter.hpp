// Limits each caller to a rate of requests (MAXREQUESTRATE) by delaying the excess, so that a caller who floods the
// daemon is slowed and the others are not.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/time.hpp"

namespace lanai {

// Called from many threads at once.
class RateLimiter {
 public:
  // A caller may make this many seconds' worth of requests at once without being delayed.
  static constexpr Seconds burst{4};
  static constexpr Seconds longest_wait{5};

  // When the caller's request may be served, at `rate` requests a second; 0 is no limit. Returns nothing if that would
  // be more than longest_wait from now. The request is then to be refused, and does not count against the caller.
  std::optional<SteadyTime> serve_time(const std::string& caller, std::int64_t rate, SteadyTime now);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, SteadyTime> paid_until_;  // by caller: when its requests so far would end at the rate
  SteadyTime next_sweep_;
};

}  // namespace lanai

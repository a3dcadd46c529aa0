// Spaces out each caller's requests, so that one who hammers the daemon is slowed and the others are not.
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
  // A caller may be this far ahead of the rate without waiting.
  static constexpr Seconds burst{4};
  static constexpr Seconds longest_wait{5};

  // When a request may be served, at `rate` in a second. Nothing if that is too far off; it then does not count.
  std::optional<SteadyTime> turn_of(const std::string& caller, std::int64_t rate, SteadyTime now);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, SteadyTime> paid_until_;
  SteadyTime next_sweep_;
};

}  // namespace lanai

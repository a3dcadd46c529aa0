#include "daemon/api/rate_limiter.hpp"

namespace lanai {

std::optional<SteadyTime> RateLimiter::serve_time(const std::string& caller, std::int64_t rate, SteadyTime now) {
  if (rate == 0) return now;
  const std::scoped_lock lock{mutex_};
  if (now >= next_sweep_) {
    std::erase_if(paid_until_, [&](const auto& entry) { return entry.second < now; });
    next_sweep_ = now + burst;
  }
  auto& paid_until = paid_until_[caller];
  const auto next = std::max(paid_until, now) + (SteadyClock::duration{Seconds{1}} / rate);
  const auto turn = std::max(next - burst, now);
  if (turn > now + longest_wait) return std::nullopt;
  paid_until = next;
  return turn;
}

}  // namespace lanai

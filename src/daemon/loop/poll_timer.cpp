#include "daemon/loop/poll_timer.hpp"

#include <algorithm>
#include <utility>

namespace lanai {
namespace {

using namespace std::chrono_literals;

constexpr SteadyClock::duration least_rest = 20ms;
constexpr Seconds longest_retry = 10s;

}  // namespace

SteadyTime PollTimer::due() const {
  return look_wanted_ ? not_before_ : std::max(std::min(wanted_, woken_), not_before_);
}

bool PollTimer::begin(SteadyTime now, const Config& config) {
  began_ = now;
  look_wanted_ = false;
  only_looking_ = now < std::min(wanted_, woken_);
  const bool nodes_wanted = std::exchange(nodes_wanted_, false);
  if (only_looking_) return nodes_wanted;
  wanted_ = now + config.poll_interval;
  woken_ = SteadyTime::max();
  const bool nodes_too = --polls_until_nodes_ <= 0 || nodes_wanted;
  if (nodes_too) polls_until_nodes_ = config.node_poll_frequency;
  return nodes_too;
}

// However often it is woken, Lanai keeps the server busy for at most half of the time.
void PollTimer::succeed(SteadyTime now) {
  failures_ = 0;
  not_before_ = now + std::max(now - began_, least_rest);
}

void PollTimer::fail(SteadyTime now, const Config& config) {
  not_before_ = now + std::min({Seconds{++failures_}, longest_retry, config.poll_interval});
  poll_by(not_before_);
  read_nodes_next();
}

}  // namespace lanai

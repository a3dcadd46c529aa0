#include "daemon/loop/poll_timer.hpp"

#include <utility>

#include "config/config.hpp"

namespace lanai {
namespace {

constexpr SteadyClock::duration shortest_rest = std::chrono::milliseconds{20};
constexpr Seconds longest_retry_delay{10};

}  // namespace

SteadyTime PollTimer::due() const {
  return refresh_wanted_ ? not_before_ : std::max(std::min(regular_poll_, wake_up_poll_), not_before_);
}

bool PollTimer::begin(SteadyTime now, const Config& config) {
  began_ = now;
  refresh_wanted_ = false;
  only_refreshes_ = now < std::min(regular_poll_, wake_up_poll_);
  const bool nodes_wanted = std::exchange(nodes_wanted_, false);
  if (only_refreshes_) return nodes_wanted;
  regular_poll_ = now + config.poll_interval;
  wake_up_poll_ = SteadyTime::max();
  const bool nodes_too = --polls_until_nodes_ <= 0 || nodes_wanted;
  if (nodes_too) polls_until_nodes_ = config.node_poll_frequency;
  return nodes_too;
}

// The rest is as long as the poll was, so that polls keep the server busy for at most half of the time.
void PollTimer::succeed(SteadyTime now) {
  failures_ = 0;
  not_before_ = now + std::max(now - began_, shortest_rest);
}

void PollTimer::fail(SteadyTime now, const Config& config) {
  not_before_ = now + std::min({Seconds{++failures_}, longest_retry_delay, config.poll_interval});
  poll_by(not_before_);
  list_nodes_next();
}

void PollTimer::wake(SteadyTime now, const Config& config) { wake_up_poll_ = now + config.aggregation_time; }

}  // namespace lanai

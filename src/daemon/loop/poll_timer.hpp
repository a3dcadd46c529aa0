// When to read the resource manager next.
#pragma once

#include <cstdint>
#include <optional>

#include "config/config.hpp"

namespace lanai {

class PollTimer {
 public:
  // The first poll is due at once.
  [[nodiscard]] SteadyTime due() const;
  // Returns whether this poll is to read the nodes too.
  bool begin(SteadyTime now, const Config& config);
  void succeed(SteadyTime now);
  void fail(SteadyTime now, const Config& config);

  // Something may have changed. With JOBAGGREGATIONTIME each wake-up puts off the last, but never the regular poll.
  void wake(SteadyTime now, const Config& config) { woken_ = now + config.aggregation_time; }
  // Asks for a read that is not a poll, unless one is due anyway.
  void look() { look_wanted_ = true; }
  void look_at_nodes_too() { look_wanted_ = nodes_wanted_ = true; }
  void poll_by(SteadyTime time) { wanted_ = std::min(wanted_, time); }
  void read_nodes_next() { polls_until_nodes_ = 0; }

  [[nodiscard]] SteadyTime began() const { return began_; }
  // When the rest after the last read ends.
  [[nodiscard]] SteadyTime rested() const { return not_before_; }
  [[nodiscard]] bool only_looking() const { return only_looking_; }

 private:
  SteadyTime began_;
  bool look_wanted_ = false;
  bool nodes_wanted_ = false;
  bool only_looking_ = false;
  SteadyTime wanted_;
  SteadyTime woken_ = SteadyTime::max();
  SteadyTime not_before_;
  std::int64_t polls_until_nodes_ = 0;
  std::int64_t failures_ = 0;
};

}  // namespace lanai

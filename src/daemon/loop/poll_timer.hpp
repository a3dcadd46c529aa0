// Decides when to poll one resource manager: every RMPOLLINTERVAL, after a wake-up, or when a part of the loop asks for
// it. It also rests between polls, and backs off after a failure.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/time.hpp"

namespace lanai {

struct Config;

class PollTimer {
 public:
  // When the next poll is to begin. The first is due at once.
  [[nodiscard]] SteadyTime due() const;
  // Begins a poll. Returns whether it is to list the nodes as well as the jobs; see NODEPOLLFREQUENCY.
  bool begin(SteadyTime now, const Config& config);
  void succeed(SteadyTime now);
  void fail(SteadyTime now, const Config& config);

  // Something may have changed on the server. With JOBAGGREGATIONTIME each wake-up postpones the poll that the one
  // before it asked for, but never the regular poll.
  void wake(SteadyTime now, const Config& config);
  // Asks for a poll that only refreshes the View and starts no job, unless a regular poll is due anyway.
  void request_refresh() { refresh_wanted_ = true; }
  void request_refresh_with_nodes() { refresh_wanted_ = nodes_wanted_ = true; }
  // Brings the next regular poll forward to `time`.
  void poll_by(SteadyTime time) { regular_poll_ = std::min(regular_poll_, time); }
  // Makes the next regular poll list the nodes.
  void list_nodes_next() { polls_until_nodes_ = 0; }

  // When the latest poll began.
  [[nodiscard]] SteadyTime began() const { return began_; }
  // When the pause after the latest poll ends.
  [[nodiscard]] SteadyTime rest_ends() const { return not_before_; }
  // Whether the latest poll was made only to refresh the View.
  [[nodiscard]] bool only_refreshes() const { return only_refreshes_; }

 private:
  SteadyTime began_;
  bool refresh_wanted_ = false;
  bool nodes_wanted_ = false;
  bool only_refreshes_ = false;
  SteadyTime regular_poll_;
  SteadyTime wake_up_poll_ = SteadyTime::max();
  SteadyTime not_before_;
  std::int64_t polls_until_nodes_ = 0;
  std::int64_t failures_ = 0;  // in a row
};

}  // namespace lanai

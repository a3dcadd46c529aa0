// The Loop's dealings with one resource manager, which wait for no other's.
#pragma once

#include <deque>
#include <optional>
#include <utility>

#include "daemon/loop/commenter.hpp"
#include "daemon/loop/job_command.hpp"
#include "daemon/loop/poll_timer.hpp"

namespace lanai {

struct RmSession {
  // Fails the orders that have not been sent.
  void refuse_orders(std::string_view why) {
    for (const auto& order : std::exchange(orders, {})) order.done({std::string{"nothing was sent, as "}.append(why)});
  }
  void finish_order(JobCommandResult result) {
    if (const auto order = std::exchange(order_sent, std::nullopt)) order->done(std::move(result));
  }

  std::size_t number = 0;  // its manager's place in the Config
  PollTimer timer;
  Commenter commenter;
  std::optional<RmCall> outstanding;
  std::deque<RmCall> unsent;  // starts and interventions that are in the SchedulerState already
  std::optional<SteadyTime> unsent_expire;
  std::deque<JobCommand> orders;
  std::optional<JobCommand> order_sent;
  std::optional<AnswerRmRequest> answer;
  bool owes_pass = false;       // its last read went to a petition
  bool watched = false;         // its last read was answered and charged for
  bool knows_downtime = false;  // the time for which the daemon was down has been noted in its jobs' records
  Instant last_seen;            // up to when its jobs are accounted for
};

}  // namespace lanai

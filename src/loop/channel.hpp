// The Loop's dealings with one resource manager, which wait for no other's.
#pragma once

#include <deque>
#include <optional>
#include <utility>

#include "loop/commenter.hpp"
#include "loop/order.hpp"
#include "loop/poll_timer.hpp"

namespace lanai {

struct Channel {
  // Fails the orders that have not been sent.
  void refuse_orders(std::string_view why) {
    for (const auto& order : std::exchange(orders, {})) order.done({std::string{"nothing was sent, as "}.append(why)});
  }
  void finish_order(OrderResult result) {
    if (const auto order = std::exchange(order_sent, std::nullopt)) order->done(std::move(result));
  }

  std::size_t number = 0;  // its manager's place in the Config
  PollTimer timer;
  Commenter commenter;
  std::optional<Call> outstanding;
  std::deque<Call> unsent;  // starts and interventions that are in the Ledger already
  std::optional<SteadyTime> unsent_expire;
  std::deque<Order> orders;
  std::optional<Order> order_sent;
  std::optional<AnswerPetition> answer;
  bool owes_pass = false;       // its last read went to a petition
  bool watched = false;         // its last read was answered and charged for
  bool knows_downtime = false;  // the time for which the daemon was down has been noted in its jobs' records
  Instant last_seen;            // up to when its jobs are accounted for
};

}  // namespace lanai

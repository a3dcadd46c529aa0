// The loop's part that polls one resource manager. It keeps the PollTimer, and the ManagerStatus that says whether the
// resource manager answers and how old Lanai's picture of it is.
#pragma once

#include "daemon/loop/loop_context.hpp"
#include "daemon/loop/poll_timer.hpp"
#include "daemon/loop/rm_call.hpp"

namespace lanai {

class Poller {
 public:
  // `manager` is the resource manager's index in the Config.
  Poller(const LoopContext& context, std::size_t manager) : context_{context}, manager_{manager} {}

  // The poll to make now, if one is due. `ended_since` becomes its PollCluster::ended_since.
  std::optional<PollCluster> next(SteadyTime now, std::optional<Instant> ended_since);
  // To be called for every call to the resource manager, not only for polls.
  void note_call_sent(SteadyTime now) { status_.waiting_since = now; }
  void note_call_returned() { status_.waiting_since.reset(); }
  // A poll has been answered. Each warning is logged when it first appears.
  void note_poll(Capabilities capabilities, std::vector<std::string> warnings, SteadyTime now);
  // The latest poll is now part of the cluster that passes are run on.
  void note_poll_in_use() { status_.read_at = timer.began(); }
  void note_refusal(const RmCall& call, const Refusal& refusal, Instant now);
  // A call has got no answer. The resource manager counts as failing until a poll succeeds.
  void note_fault(const RmCall& call, std::string fault, Moment now);
  // Polls again when the plan expects something to change, and soon while a start or an action is unconfirmed.
  void schedule_follow_up(const Snapshot& cluster, const Plan& plan, bool has_actions_to_send, Moment now);
  void reset_statistics() { status_.reads = {}; }

  [[nodiscard]] bool is_failing() const { return !status_.fault.empty(); }
  [[nodiscard]] const ManagerStatus& status() const { return status_; }

  PollTimer timer;

 private:
  const LoopContext& context_;
  std::size_t manager_;
  ManagerStatus status_;
};

}  // namespace lanai

// The loop's part that holds users' JobCommands for one resource manager until they can be sent, and gives each its
// result. Commands are sent in order, one at a time, each checked against the latest pass's View when its turn comes.
#pragma once

#include <deque>
#include <unordered_set>

#include "daemon/loop/cluster_view.hpp"
#include "daemon/loop/job_command.hpp"
#include "daemon/loop/poller.hpp"

namespace lanai {

class JobCommandQueue {
 public:
  // Is called exactly once for each command, on the loop's thread.
  using OnResult = std::function<void(JobCommandResult)>;

  JobCommandQueue(LoopContext& context, ClusterView& cluster, Poller& poller)
      : context_{context}, cluster_{cluster}, poller_{poller} {}

  // A command that takes resources is sent only once a poll that began at or after `received` is in use.
  void add(JobCommand command, SteadyTime received, OnResult on_result);
  // The call for the next command, whose change to the state is committed already. None while a poll is overdue, so
  // that a long run of commands does not stop scheduling. Commands that cannot be carried out are failed on the way.
  std::optional<RmCall> next(Moment now);
  // Gives the result of the call that next() returned, if there is one.
  void finish(JobCommandResult result);
  // Fails every command that has not been sent. `reason` completes "nothing was sent, as ".
  void fail_unsent(std::string_view reason);

  [[nodiscard]] bool empty() const { return unsent_.empty(); }
  [[nodiscard]] bool has_command_ready() const;
  // The full ids of the jobs and arrays whose cancellation waits here.
  [[nodiscard]] std::unordered_set<std::string_view> jobs_to_cancel() const;

 private:
  struct Entry {
    JobCommand command;
    SteadyTime received;
    OnResult on_result;
  };

  LoopContext& context_;
  ClusterView& cluster_;
  Poller& poller_;
  std::deque<Entry> unsent_;
  std::optional<Entry> sent_;
};

}  // namespace lanai

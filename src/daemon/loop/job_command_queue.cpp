#include "daemon/loop/job_command_queue.hpp"

#include <utility>

namespace lanai {

void JobCommandQueue::add(JobCommand command, SteadyTime received, OnResult on_result) {
  unsent_.push_back({std::move(command), received, std::move(on_result)});
}

bool JobCommandQueue::has_command_ready() const {
  if (unsent_.empty()) return false;
  const auto& first = unsent_.front();
  return !first.command.takes_resources() || poller_.status().read_at >= first.received;
}

std::optional<RmCall> JobCommandQueue::next(Moment now) {
  const bool poll_is_overdue = now.steady >= std::max(poller_.timer.due(), poller_.timer.rest_ends() + Seconds{1});
  while (!poll_is_overdue && has_command_ready()) {
    const auto& entry = sent_.emplace(std::move(unsent_.front()));
    unsent_.pop_front();
    if (now.steady > entry.received + job_command_lifetime) {
      finish({.error = "nothing was sent, as the resource manager is too busy; try again", .has_expired = true});
      continue;
    }
    try {
      if (entry.command.takes_resources()) cluster_.refresh(now.wall);
      auto [call, update] = prepare(entry.command, *cluster_.view(), context_.state(), now.wall);
      context_.committer.commit(update);
      poller_.timer.poll_by(now.steady);
      return std::move(call);
    } catch (const Error& error) {
      finish({error.what()});
    }
  }
  return std::nullopt;
}

void JobCommandQueue::finish(JobCommandResult result) {
  if (const auto entry = std::exchange(sent_, std::nullopt)) entry->on_result(std::move(result));
}

void JobCommandQueue::fail_unsent(std::string_view reason) {
  for (const auto& entry : std::exchange(unsent_, {}))
    entry.on_result({fmt::format("nothing was sent, as {}", reason)});
}

std::unordered_set<std::string_view> JobCommandQueue::jobs_to_cancel() const {
  std::unordered_set<std::string_view> ids;
  for (const auto& entry : unsent_) {
    if (entry.command.is(JobAction::cancel)) ids.insert(entry.command.job->id);
  }
  return ids;
}

}  // namespace lanai

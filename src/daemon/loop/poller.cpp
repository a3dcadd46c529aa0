#include "daemon/loop/poller.hpp"

#include <algorithm>
#include <utility>

#include "base/contains.hpp"
#include "config/required_capabilities.hpp"

namespace lanai {

std::optional<PollCluster> Poller::next(SteadyTime now, std::optional<Instant> ended_since) {
  if (now < timer.due()) return std::nullopt;
  return PollCluster{timer.begin(now, *context_.config), ended_since};
}

void Poller::note_poll(Capabilities capabilities, std::vector<std::string> warnings, SteadyTime now) {
  timer.succeed(now);
  if (!std::exchange(status_.fault, "").empty())
    context_.log_for(manager_, LogLevel::notice, "the resource manager answers again");
  status_.capabilities = capabilities;
  status_.note_poll(now - timer.began());
  for (const auto& unmet : check_capabilities(*context_.config, context_.config->managers[manager_], capabilities)) {
    if (unmet.severity == Severity::warning) warnings.push_back(to_string(unmet));
  }
  for (const auto& warning : warnings) {
    if (!contains(status_.warnings, warning)) context_.log_for(manager_, LogLevel::warning, warning);
  }
  status_.warnings = std::move(warnings);
}

void Poller::note_refusal(const RmCall& call, const Refusal& refusal, Instant now) {
  status_.note_failure(name_of(call), refusal.message, now);
}

void Poller::note_fault(const RmCall& call, std::string fault, Moment now) {
  status_.note_failure(name_of(call), fault, now.wall);
  if (fault != status_.fault) context_.log_for(manager_, LogLevel::error, fault);
  status_.fault = std::move(fault);
  timer.fail(now.steady, *context_.config);
}

// An unconfirmed start is checked after as long again as it has been open, and so less and less often.
void Poller::schedule_follow_up(const Snapshot& cluster, const Plan& plan, bool has_actions_to_send, Moment now) {
  const auto& config = *context_.config;
  const auto poll_in = [&](Seconds delay) {
    timer.poll_by(now.steady + std::clamp(delay, Seconds{1}, config.poll_interval));
  };
  for (const auto& change : {plan.next_change, plan.next_period}) {
    if (change) poll_in(*change - now.wall);
  }
  if (has_actions_to_send) poll_in(Seconds{1});
  for (const auto& [id, record] : context_.state().jobs.needing_review()) {
    auto delay = Seconds::max();
    if (const auto& start = record->start; start && !start->confirmed) delay = now.wall - start->at;
    if (const auto& action = record->intervention; action && action->is_pending())
      delay = std::min(delay, (now.wall - action->at) / 4);
    if (delay < Seconds::max() && config.manager_of(id) == manager_ && cluster.find_job(id)) poll_in(delay);
  }
}

}  // namespace lanai

#include "policy/priority.hpp"

#include <algorithm>

namespace lanai {
namespace {

constexpr double highest_priority = 1e9;

double capped(double value, double cap) { return cap > 0 ? std::min(value, cap) : value; }

Seconds paused_for(const CreditPause& pause, Instant now) {
  return pause.past + std::max(now - pause.since.value_or(now), Seconds{0});
}

}  // namespace

Seconds waiting_credit(const Job& job, const CreditPause& pause, Instant now) {
  const auto until = is_waiting(job.state) ? now : job.started.value_or(now);
  return std::max(until - job.submitted - paused_for(pause, until), Seconds{0});
}

std::int64_t priority_of(Seconds credit, const PriorityConfig& config) {
  // In sixtieths of a point until the end, so that whole results are exact.
  const auto sixtieths = [](std::int64_t points) { return 60 * static_cast<double>(points); };
  const double waited = capped(static_cast<double>(credit.count()), sixtieths(config.queue_time_cap));
  const double service = static_cast<double>(config.queue_time_weight.value) * waited;
  const double total = static_cast<double>(config.service_weight) * capped(service, sixtieths(config.service_cap)) / 60;
  const double lowest = config.allow_negative || config.reject_negative.value ? -highest_priority : 1;
  return static_cast<std::int64_t>(std::clamp(total, lowest, highest_priority));
}

bool earns_credit(const Job& job, const Verdict& verdict, const JobRecord& record, Accrual accrual) {
  if (accrual == Accrual::always || !is_waiting(job.state)) return true;
  const auto* over = std::get_if<OverLimit>(&verdict);
  if (over != nullptr && over->level == LimitLevel::hard) return false;
  if (job.state == JobState::held || job.state == JobState::timed) return false;
  if (accrual == Accrual::queue_policy) return true;
  return !record.held() && !record.deferral && !is<NotOffered, QueueStopped, AwaitsJob, Unreadable>(verdict);
}

void set_earning(const Job& job, CreditPause& pause, bool earning, Instant now) {
  if (earning && pause.since) pause = {paused_for(pause, now), std::nullopt};
  if (!earning && !pause.since)
    pause.since = job.never_offered && pause.past == Seconds{0} ? std::min(job.submitted, now) : now;
}

}  // namespace lanai

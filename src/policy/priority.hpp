// Waiting credit, and the priority that it earns. These are inline, as every pass asks them of every job.
#pragma once

#include <algorithm>
#include <cstdint>

#include "config/config.hpp"
#include "model/ledger.hpp"

namespace lanai {

inline Seconds paused_for(const CreditPause& pause, Instant now) {
  return pause.past + std::max(now - pause.since.value_or(now), Seconds{0});
}

struct Wait {
  explicit Wait(const Job& job) : began{job.submitted}, ended{is_waiting(job.state) ? std::nullopt : job.started} {}
  Instant began;
  std::optional<Instant> ended;
};

// The time that a job has waited, less its pauses.
inline Seconds waiting_credit(const Wait& wait, const JobRecord* record, Instant now) {
  const auto until = wait.ended.value_or(now);
  const auto paused = record != nullptr ? paused_for(record->pause, until) : Seconds{0};
  return std::max(until - wait.began - paused, Seconds{0});
}

inline std::int64_t priority_of(Seconds credit, const PriorityConfig& config) {
  constexpr double highest = 1e9;
  // In sixtieths of a point until the end, so that whole results are exact.
  const auto capped = [](double value, std::int64_t cap) {
    return cap > 0 ? std::min(value, 60 * static_cast<double>(cap)) : value;
  };
  const double waited = capped(static_cast<double>(credit.count()), config.queue_time_cap);
  const double service = static_cast<double>(config.queue_time_weight.value) * waited;
  const double total = static_cast<double>(config.service_weight) * capped(service, config.service_cap) / 60;
  const double lowest = config.allow_negative || config.reject_negative.value ? -highest : 1;
  return static_cast<std::int64_t>(std::clamp(total, lowest, highest));
}

// Whether a job with this verdict earns credit while it waits.
inline bool earns_credit(const Job& job, const Verdict& verdict, const JobRecord& record, Accrual accrual) {
  if (accrual == Accrual::always || !is_waiting(job.state)) return true;
  const auto* over = std::get_if<OverLimit>(&verdict);
  if (over != nullptr && over->level == LimitLevel::hard) return false;
  if (job.state == JobState::held || job.state == JobState::timed) return false;
  if (accrual == Accrual::queue_policy) return true;
  return !record.held() && !record.deferral && !is<NotOffered, QueueStopped, AwaitsJob, Unreadable>(verdict);
}

// Begins or ends a pause. Credit already earned is never lost.
inline void set_earning(const Job& job, RecordDraft& record, bool earning, Instant now) {
  if (earning != record->pause.since.has_value()) return;
  auto& pause = record.edit().pause;
  if (earning) {
    pause = {paused_for(pause, now), std::nullopt};
  } else {
    pause.since = job.never_offered && pause.past == Seconds{0} ? std::min(job.submitted, now) : now;
  }
}

}  // namespace lanai

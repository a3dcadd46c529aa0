// Waiting credit: the time in the queue that counts for priority. These are inline, as every pass asks them of every
// job.
#pragma once

#include <algorithm>

#include "config/config.hpp"
#include "model/scheduler_state.hpp"
#include "model/verdict.hpp"

namespace lanai {

struct Wait {
  explicit Wait(const Job& job) : began{job.submitted}, ended{is_waiting(job.state) ? std::nullopt : job.started} {}
  Instant began;
  std::optional<Instant> ended;
};

// The time that a job has waited, less its pauses.
inline Seconds waiting_credit(const Wait& wait, const JobRecord* record, Instant now) {
  const auto until = wait.ended.value_or(now);
  const auto paused = record != nullptr ? record->pause.until(until) : Seconds{0};
  return std::max(until - wait.began - paused, Seconds{0});
}

// Whether a job with this verdict earns credit while it waits.
inline bool earns_credit(const Job& job, const Verdict& verdict, const JobRecord& record, Accrual accrual) {
  if (accrual == Accrual::always || !is_waiting(job.state)) return true;
  if (job.state == JobState::stranded) return !record.pause.since;
  const auto* over = std::get_if<OverLimit>(&verdict);
  if (over != nullptr && over->level == LimitLevel::hard) return false;
  if (job.state == JobState::held || job.state == JobState::timed) return false;
  if (accrual == Accrual::queue_policy) return true;
  return !record.held() && !record.deferral && !is<NotOffered, QueueStopped, AwaitsJob, Unreadable, OverShare>(verdict);
}

// Begins or ends a pause. Credit already earned is never lost.
inline void set_earning(const Job& job, RecordDraft& record, bool earning, Instant now) {
  if (earning != record->pause.since.has_value()) return;
  auto& pause = record.edit().pause;
  if (earning) {
    pause = {pause.until(now), std::nullopt};
  } else {
    pause.since = job.never_offered && pause.past == Seconds{0} ? std::min(job.submitted, now) : now;
  }
}

}  // namespace lanai

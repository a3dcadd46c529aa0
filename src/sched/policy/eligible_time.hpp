// Eligible time: the part of a job's time in the queue that counts towards its priority. It is the time since
// submission less pauses, such as while the job is held, and it ends with the job's start.
#pragma once

#include <algorithm>

#include "config/priority_config.hpp"
#include "model/decisions.hpp"

namespace lanai {

// `record` may be null.
inline EligibleTime eligible_time_of(const Job& job, const JobRecord* record) {
  const auto pause = record != nullptr ? record->pause : Pause{};
  EligibleTime time{job.submitted + pause.past};
  if (pause.since) time.most = time.at(*pause.since);
  if (!is_waiting(job.state) && job.started) time.least = time.most = time.at(*job.started);
  return time;
}

// Whether a job with this verdict accrues eligible time under the site's accrual policy.
inline bool accrues_eligible_time(JobState state, const Verdict& verdict, const JobRecord& record, Accrual accrual) {
  if (accrual == Accrual::always || !is_waiting(state)) return true;
  if (state == JobState::stranded) return !record.pause.since;
  const auto* over = limit_in(verdict);
  if (over != nullptr && over->level == LimitLevel::hard) return false;
  if (state == JobState::held || state == JobState::timed) return false;
  if (accrual == Accrual::queue_policy) return true;
  return !record.held() && !record.deferral && !is<NotOffered, QueueStopped, AwaitsJob, Unreadable, OverShare>(verdict);
}

// Begins or ends a pause in accrual. Eligible time that has accrued is never lost.
inline void set_accruing(const Job& job, RecordDraft& record, bool accruing, Instant now) {
  if (accruing != record->pause.since.has_value()) return;
  auto& pause = record.edit().pause;
  if (accruing) {
    pause = {pause.until(now), std::nullopt};
  } else {
    pause.since = job.never_offered && pause.past == Seconds{0} ? std::min(job.submitted, now) : now;
  }
}

}  // namespace lanai

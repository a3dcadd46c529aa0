#include "sched/policy/interventions.hpp"

#include <algorithm>

namespace lanai {
namespace {

using namespace std::chrono_literals;

// Long enough for a job to leave its nodes, including the delay between signals and the epilogue.
constexpr Seconds time_to_take_effect = 2min;
constexpr std::string_view no_effect = "the server took the request, but nothing came of it";

bool has_taken_effect(const Intervention& intervention, const Job& job) {
  if (job.state == JobState::finished) return true;
  switch (intervention.action) {
    case JobAction::requeue:
    case JobAction::checkpoint: return is_waiting(job.state) || job.start_count > intervention.start_count;
    case JobAction::suspend: return job.state == JobState::suspended;
    case JobAction::resume: return job.state != JobState::suspended;
    case JobAction::cancel: break;
  }
  return false;
}

// A discarded run counts neither as eligible time nor as a failed start.
void forget_run(JobRecord& record, Instant now) {
  if (record.start) record.pause.past += std::max(now - record.start->at, Seconds{0});
  record.start.reset();
}

}  // namespace

bool may_intervene(const JobRecord& record, Instant now) {
  const auto& last = record.intervention;
  if (!last || last->progress == Intervention::Progress::done) return true;
  return last->progress == Intervention::Progress::failed && (now >= retry_of(*last) || now < last->at);
}

Instant retry_of(const Intervention& failed) { return failed.at + exponential_backoff(10s, failed.failures, 1h); }

void record_failure(JobRecord& record, std::string refusal) {
  if (!record.intervention) return;
  record.intervention->progress = Intervention::Progress::failed;
  ++record.intervention->failures;
  record.intervention->refusal = std::move(refusal);
}

// An action that was marked as failed for having no effect may still turn out to have worked.
void review_intervention(const Job& job, RecordDraft& record, Instant now) {
  const auto& last = record->intervention;
  if (!last || last->progress == Intervention::Progress::done) return;
  if (auto intervention = *last;
      has_taken_effect(intervention, job) && (intervention.is_pending() || intervention.refusal == no_effect)) {
    if (intervention.action == JobAction::requeue || intervention.action == JobAction::checkpoint)
      forget_run(record.edit(), now);
    intervention.progress = Intervention::Progress::done;
    intervention.failures = 0;
    record.edit().intervention = std::move(intervention);
  } else if (intervention.is_pending() && job.state != JobState::exiting &&
             std::chrono::abs(now - intervention.at) >= time_to_take_effect) {
    intervention.at = now;
    record.edit().intervention = std::move(intervention);
    record_failure(record.edit(), std::string{no_effect});
  }
}

}  // namespace lanai

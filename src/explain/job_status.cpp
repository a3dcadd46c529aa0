#include "explain/job_status.hpp"

namespace lanai {

JobStatus job_status_of(const View& view, JobIndex index) {
  const auto state = view.job(index).state;
  const auto& verdict = view.decision(index).verdict;
  if (state == JobState::finished) return JobStatus::finished;
  if (state == JobState::suspended) return JobStatus::suspended;
  if (state == JobState::launching || is<StartSent>(verdict) || view.start(index) != nullptr)
    return JobStatus::starting;
  if (!is_waiting(state)) return JobStatus::running;
  if (view.record(index).held() || state == JobState::held || is<Unreadable>(verdict)) return JobStatus::held;
  if (view.record(index).deferral) return JobStatus::deferred;
  if (is<Reserved, Preempts>(verdict)) return JobStatus::reserved;
  if (const auto* over = std::get_if<OverLimit>(&verdict)) {
    return over->level == LimitLevel::soft ? JobStatus::idle : JobStatus::blocked;
  }
  return is_eligible(verdict) || is<Starts, NeverFits>(verdict) ? JobStatus::idle : JobStatus::blocked;
}

std::string_view to_string(JobStatus status) {
  switch (status) {
    case JobStatus::running: return "running";
    case JobStatus::starting: return "starting";
    case JobStatus::suspended: return "suspended";
    case JobStatus::reserved: return "reserved";
    case JobStatus::idle: return "idle";
    case JobStatus::blocked: return "blocked";
    case JobStatus::deferred: return "deferred";
    case JobStatus::held: return "held";
    case JobStatus::finished: break;
  }
  return "finished";
}

List list_of(JobStatus status) {
  if (status <= JobStatus::suspended) return List::active;
  return status <= JobStatus::idle ? List::idle : List::blocked;
}

std::pair<const Allocation*, std::optional<Instant>> placement_of(const View& view, JobIndex index) {
  const auto& verdict = view.decision(index).verdict;
  if (const auto* start = view.start(index)) return {&start->allocation, view.plan().now};
  if (const auto* reserved = std::get_if<Reserved>(&verdict)) return {&reserved->allocation, reserved->start};
  if (const auto* preempts = std::get_if<Preempts>(&verdict)) return {&preempts->allocation, view.plan().now};
  const auto& job = view.job(index);
  const auto& record = view.record(index);
  const auto* allocation = present_allocation(job, &record);
  const bool under_way = job.started && job.state != JobState::launching;
  if (under_way || allocation == nullptr) return {allocation, job.started};
  return {allocation, record.start ? record.start->at : view.plan().now};
}

Name partition_of(const View& view, const Allocation* allocation) {
  return allocation != nullptr ? view.inventory().partition_of(*allocation) : Name{};
}

std::optional<HoldReason> reason_of(const View& view, JobIndex index) {
  const auto& record = view.record(index);
  if (is<Unreadable>(view.decision(index).verdict)) return HoldReason::invalid_request;
  if (record.deferral) return record.deferral->reason;
  return record.batch_hold ? record.batch_hold->reason : std::nullopt;
}

std::string_view maui_state(const View& view, JobIndex index) {
  if (job_status_of(view, index) == JobStatus::starting) return "Starting";
  switch (view.job(index).state) {
    case JobState::stranded:
    case JobState::queued: return "Idle";
    case JobState::held:
    case JobState::timed: return "Hold";
    case JobState::staging: return "Staging";
    case JobState::routing:
    case JobState::array_parent: return "NotQueued";
    case JobState::suspended: return "Suspended";
    case JobState::finished: return was_removed(view.job(index)) ? "Removed" : "Completed";
    case JobState::launching:
    case JobState::running:
    case JobState::exiting: break;
  }
  return "Running";
}

}  // namespace lanai

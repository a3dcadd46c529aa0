#include "sched/policy/clock_jump.hpp"

namespace lanai {
namespace {

JobRecord moved_by(Seconds jump, JobRecord record) {
  const auto move = [&](std::optional<Instant>& time) {
    if (time) *time += jump;
  };
  if (!record.batch_hold) move(record.last_counted);  // a hold keeps its time, which is_held_after_deferrals() compares
  for (auto* time : {&record.released, &record.missing_since, &record.suspension.since, &record.overusing_since,
                     &record.node_down_since})
    move(*time);
  if (record.start) {
    record.start->at += jump;
    move(record.start->first_missed);
  }
  if (record.deferral) record.deferral->until += jump;
  if (record.failures.count > 0) record.failures.last += jump;
  if (record.intervention) record.intervention->at += jump;
  return record;
}

// The server may yet carry out a start that was sent before the downtime. That run will then have begun after it.
void note_downtime_of_waiting(const Job& job, const SchedulerState& state, Seconds gap, Instant now,
                              StateUpdate& changes) {
  const auto& stored = state.find(job.id, job.created);
  if (!stored) return;
  auto record = *stored;
  if (!record.start || record.start->confirmed) return;
  record.start->at = std::min(record.start->at + gap, now);
  changes.put(job.id, std::move(record));
}

}  // namespace

StateUpdate note_unwatched_starts(const Snapshot& cluster, const Snapshot* previous_poll, const SchedulerState& state,
                                  Instant now, Seconds jump) {
  StateUpdate changes;
  const auto changed = previous_poll != nullptr && jump == Seconds{0} ? cluster.changes_since(*previous_poll) : nullptr;
  for (const auto index : changed ? changed->added : cluster.jobs_past_waiting()) {
    const auto& job = cluster.jobs()[index];
    if (!holds_nodes(job->state)) continue;
    const auto unmeasured = now - job->started.value_or(now) - job->walltime_used.value_or(Seconds{0});
    if (unmeasured < least_downtime) continue;
    const auto& stored = state.find(job->id, job->created);
    if (stored && stored->start) continue;
    const auto run = state.accounts.runs.find(job->id);
    const bool is_known =
        (stored && stored->unwatched > Seconds{0}) ||
        (run != state.accounts.runs.end() && run->second.started == job->started && !run->second.is_counted());
    if (is_known && jump <= Seconds{0}) continue;
    auto record = state.draft(job->id, job->created);
    record.unwatched = is_known ? std::min(record.unwatched + jump, now - job->started.value_or(now)) : unmeasured;
    changes.put(job->id, std::move(record));
  }
  return changes;
}

StateUpdate note_downtime(const Snapshot& cluster, const SchedulerState& state, Seconds gap, Instant now,
                          const std::function<bool(std::string_view)>& owns_job) {
  StateUpdate changes;
  for (const auto& job : cluster.jobs()) {
    if (!owns_job(job->id)) continue;
    if (is_waiting(job->state)) {
      note_downtime_of_waiting(*job, state, gap, now, changes);
      continue;
    }
    auto record = state.draft(job->id, job->created);
    if (job->state == JobState::finished && !record.start && !state.accounts.runs.contains(job->id)) continue;
    const auto began = record.start ? record.start->at : job->started.value_or(now);
    record.unwatched = std::max(std::min(record.unwatched + gap, now - began), Seconds{0});
    record.overusing_since = record.node_down_since = std::nullopt;
    changes.put(job->id, std::move(record));
  }
  for (const auto& [id, stored] : state.jobs) {
    if (!(stored->missing_since || stored->start) || !owns_job(id) || cluster.find_job(id)) continue;
    auto record = stored->missing_since ? moved_by(gap, *stored) : *stored;
    if (!stored->missing_since) record.unwatched += gap;
    changes.put(id, std::move(record));
  }
  return changes;
}

StateUpdate follow_clock_jump(const SchedulerState& state, Seconds jump) {
  StateUpdate changes;
  for (const auto& [id, record] : state.jobs) {
    if (auto moved = moved_by(jump, *record); moved != *record) changes.put(id, std::move(moved));
  }
  // Until a poll has been accounted for, the next daemon must still take a jump forward for downtime.
  if (state.controls.last_poll != Instant{} && jump < Seconds{0})
    changes.controls.emplace(state.controls).last_poll += jump;
  if (!state.power.empty()) {
    for (auto& [host, record] : changes.power.emplace(state.power)) record.since += jump;
  }
  if (state.nodes.empty()) return changes;
  for (auto& [name, node] : changes.nodes.emplace(state.nodes)) {
    if (node.last_failure != Instant{}) node.last_failure += jump;
    if (node.busy_since) *node.busy_since += jump;
    if (node.avoided_until != Instant{}) node.avoided_until += jump;
  }
  return changes;
}

}  // namespace lanai

#include "sched/policy/holds.hpp"

#include <fmt/core.h>

namespace lanai {
namespace {

// Everything that the admission checks read. The text is stored, so its format must never change.
std::string admission_fingerprint(const Job& job) {
  return fmt::format("{} {} procs={} nodes={} parts={} walltime={}", job.credentials.user.view(),
                     job.credentials.queue.view(), job.request.procs(), job.request.node_count(),
                     job.request.numbered_parts(), job.walltime.value_or(Seconds{0}).count());
}

void set(JobRecord& record, const HoldChange& change, Instant now) {
  const Hold hold{now, change.by, std::nullopt};
  if (change.kinds.user && !record.user_hold) record.user_hold = hold;
  if (change.kinds.system && !record.system_hold) record.system_hold = hold;
  if (change.kinds.batch && !record.batch_hold) record.batch_hold = hold;
}

void release(const Job& job, JobRecord& record, const HoldKinds& kinds, NodeRecords& nodes, Instant now) {
  if (kinds.user) record.user_hold.reset();
  if (kinds.system) record.system_hold.reset();
  const bool lifts_batch_hold = kinds.batch && record.batch_hold;
  if (!lifts_batch_hold && !kinds.deferral) return;
  if (lifts_batch_hold) {
    const auto reason = record.batch_hold->reason;
    if (reason == HoldReason::policy_violation || reason == HoldReason::cred_access)
      record.admitted_as = admission_fingerprint(job);
    if (reason) record.released = now;
    record.batch_hold.reset();
  }
  if (kinds.deferral && record.deferral) {
    record.released = now;
    record.deferral.reset();
  }
  record.defer_count = 0;
  record.last_counted.reset();
  if (record.deferral) return;
  for (const auto node : record.failures.nodes) nodes.erase(node);
  record.failures = {};
  if (record.funding->denial) record.funding.edit().denial.reset();
}

}  // namespace

StateUpdate change_holds(const HoldChange& change, std::span<const Job* const> jobs, const SchedulerState& state,
                         Instant now, const std::function<const JobRecord*(const Job&)>& shown) {
  StateUpdate changes;
  auto nodes = state.nodes;
  for (const auto* job : jobs) {
    const auto before = state.draft(job->id, job->created);
    auto record = before;
    if (change.release) {
      if (const auto* seen = shown ? shown(*job) : nullptr) {
        if (change.kinds.batch && !record.batch_hold) record.batch_hold = seen->batch_hold;
        if (change.kinds.deferral && !record.deferral) record.deferral = seen->deferral;
      }
      release(*job, record, change.kinds, nodes, now);
    } else {
      set(record, change, now);
    }
    if (record != before) changes.put(job->id, std::move(record));
  }
  if (nodes != state.nodes) changes.nodes = std::move(nodes);
  return changes;
}

StateUpdate set_system_priority(SystemPriority priority, std::span<const Job* const> jobs,
                                const SchedulerState& state) {
  StateUpdate changes;
  for (const auto* job : jobs) {
    auto record = state.draft(job->id, job->created);
    record.system_priority = priority.value != 0 ? std::optional{priority} : std::nullopt;
    changes.put(job->id, std::move(record));
  }
  return changes;
}

bool is_admitted(const Job& job, const JobRecord& record) {
  return !record.admitted_as.empty() && record.admitted_as == admission_fingerprint(job);
}

}  // namespace lanai

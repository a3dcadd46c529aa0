#include "sched/policy/renamed_jobs.hpp"

namespace lanai {
namespace {

// The job that has the same number as `id` but a different full id. Null if there is none, or a job still has `id`.
const Job* renamed_from(const std::string& id, const Snapshot& cluster) {
  auto index = cluster.find_job(id);
  if (!index) index = cluster.find_job(short_job_id(id));
  return index && cluster.job(*index).id != id ? &cluster.job(*index) : nullptr;
}

}  // namespace

StateUpdate follow_renamed_jobs(const Snapshot& cluster, const SchedulerState& state) {
  StateUpdate changes;
  for (const auto& [id, record] : state.jobs) {
    const auto* job = renamed_from(id, cluster);
    if (job == nullptr || job->created != record->created) continue;
    changes.jobs.emplace_back(id, nullptr);
    changes.jobs.emplace_back(job->id, record);
  }
  UsageChanges accounts{.until = state.accounts.until, .last_end = state.accounts.last_end};
  for (const auto& [id, run] : state.accounts.runs) {
    const auto* job = renamed_from(id, cluster);
    if (job == nullptr || job->created > run.started) continue;
    accounts.runs.emplace_back(id, std::nullopt);
    accounts.runs.emplace_back(job->id, run);
  }
  if (!accounts.runs.empty()) changes.accounts = std::move(accounts);
  for (const auto& [id, lien] : state.funds.liens) {
    const auto* job = renamed_from(id, cluster);
    if (job == nullptr || job->created > lien.since) continue;
    changes.funds.liens.emplace_back(id, std::nullopt);
    changes.funds.liens.emplace_back(job->id, lien);
  }
  for (std::size_t index = 0; index < state.reservation_records.size(); ++index) {
    const auto& user = state.reservation_records[index].used_by;
    const auto* job = user.empty() ? nullptr : renamed_from(user, cluster);
    if (job == nullptr) continue;
    if (!changes.reservation_records) changes.reservation_records = state.reservation_records;
    (*changes.reservation_records)[index].used_by = job->id;
  }
  return changes;
}

}  // namespace lanai

#include "sched/policy/renamed_jobs.hpp"

#include "sched/policy/records_to_review.hpp"

namespace lanai {
namespace {

// The job that has the same number as `id` but a different full id. Null if there is none, or a job still has `id`.
const Job* renamed_from(const std::string& id, const Snapshot& cluster) {
  auto index = cluster.find_job(id);
  if (!index) index = cluster.find_job(short_job_id(id));
  return index && cluster.job(*index).id != id ? &cluster.job(*index) : nullptr;
}

// Whether a job is listed under an id that `previous_poll` lacks, other than by being submitted.
bool may_have_renamed_runs(const Snapshot& previous_poll, const Snapshot& cluster) {
  return std::ranges::any_of(cluster.changes_since(previous_poll)->added, [&](JobIndex index) {
    const auto& job = cluster.job(index);
    auto known = previous_poll.find_job(job.id);
    if (!known) known = previous_poll.find_job(job.short_id());
    return known ? previous_poll.job(*known).id != job.id : !is_waiting(job.state);
  });
}

std::optional<UsageChanges> follow_renamed_runs(const Snapshot& cluster, const UsageAccounts& accounts) {
  UsageChanges changes{.until = accounts.until, .last_end = accounts.last_end};
  for (const auto& [id, run] : accounts.runs) {
    const auto* job = renamed_from(id, cluster);
    if (job == nullptr || job->created > run.started) continue;
    changes.runs.emplace_back(id, std::nullopt);
    changes.runs.emplace_back(job->id, run);
  }
  return changes.runs.empty() ? std::nullopt : std::optional{std::move(changes)};
}

}  // namespace

StateUpdate follow_renamed_jobs(const Snapshot& cluster, const SchedulerState& state, const Snapshot* previous_poll) {
  StateUpdate changes;
  for_each_record_to_review(state.jobs, previous_poll, cluster, [&](const JobRecords::value_type& entry) {
    const auto& [id, record] = entry;
    const auto* job = renamed_from(id, cluster);
    if (job == nullptr || job->created != record->created) return;
    changes.jobs.emplace_back(id, nullptr);
    changes.jobs.emplace_back(job->id, record);
  });
  if (previous_poll == nullptr || may_have_renamed_runs(*previous_poll, cluster))
    changes.accounts = follow_renamed_runs(cluster, state.accounts);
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

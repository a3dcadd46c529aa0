#include "policy/renamed_jobs.hpp"

namespace lanai {
namespace {

// The job that has the number in this id, if none has the id itself. Else null.
const Job* renamed_from(const std::string& id, const Snapshot& cluster) {
  auto index = cluster.find_job(id);
  if (!index) index = cluster.find_job(short_job_id(id));
  return index && cluster.job(*index).id != id ? &cluster.job(*index) : nullptr;
}

}  // namespace

LedgerChanges follow_renamed_jobs(const Snapshot& cluster, const Ledger& ledger) {
  LedgerChanges changes;
  for (const auto& [id, record] : ledger.jobs) {
    const auto* job = renamed_from(id, cluster);
    if (job == nullptr || job->created != record->created) continue;
    changes.jobs.emplace_back(id, nullptr);
    changes.jobs.emplace_back(job->id, record);
  }
  AccountChanges accounts{.until = ledger.accounts.until, .last_end = ledger.accounts.last_end};
  for (const auto& [id, run] : ledger.accounts.runs) {
    const auto* job = renamed_from(id, cluster);
    if (job == nullptr || job->created > run.started) continue;
    accounts.runs.emplace_back(id, std::nullopt);
    accounts.runs.emplace_back(job->id, run);
  }
  if (!accounts.runs.empty()) changes.accounts = std::move(accounts);
  for (const auto& [id, earmark] : ledger.funds.earmarks) {
    const auto* job = renamed_from(id, cluster);
    if (job == nullptr || job->created > earmark.since) continue;
    changes.funds.earmarks.emplace_back(id, std::nullopt);
    changes.funds.earmarks.emplace_back(job->id, earmark);
  }
  for (std::size_t place = 0; place < ledger.bookings.size(); ++place) {
    const auto& user = ledger.bookings[place].used_by;
    const auto* job = user.empty() ? nullptr : renamed_from(user, cluster);
    if (job == nullptr) continue;
    if (!changes.bookings) changes.bookings = ledger.bookings;
    (*changes.bookings)[place].used_by = job->id;
  }
  return changes;
}

}  // namespace lanai

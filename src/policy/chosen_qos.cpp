#include "policy/chosen_qos.hpp"

namespace lanai {

LedgerChanges choose_qos(ChosenQos choice, std::span<const Job* const> jobs, const Ledger& ledger) {
  LedgerChanges changes;
  for (const auto* job : jobs) {
    auto record = ledger.draft(job->id, job->created);
    record.chosen_qos = choice;
    changes.put(job->id, std::move(record));
  }
  return changes;
}

std::shared_ptr<const Snapshot> with_chosen_qos(std::shared_ptr<const Snapshot> cluster, const Ledger& ledger) {
  Snapshot::Jobs jobs;
  for (const auto& [id, record] : ledger.jobs) {
    const auto& choice = record->chosen_qos;
    if (!choice) continue;
    const auto index = cluster->find_job(id);
    if (!index || cluster->job(*index).created != record->created) continue;
    if (jobs.empty()) jobs = cluster->jobs();
    auto job = cluster->job(*index);
    job.credentials.qos = choice->qos;
    job.credentials.qos_granted = choice->granted;
    jobs[*index] = std::make_shared<const Job>(std::move(job));
  }
  if (jobs.empty()) return cluster;
  return cluster->with_jobs(std::move(jobs));
}

}  // namespace lanai

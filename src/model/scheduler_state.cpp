#include "model/scheduler_state.hpp"

namespace lanai {
void StateUpdate::put(std::string id, JobRecord record) {
  jobs.emplace_back(std::move(id), record.blank() ? nullptr : std::make_shared<const JobRecord>(std::move(record)));
}

JobRecord SchedulerState::draft(const std::string& id, Instant created) const {
  const auto& record = find(id, created);
  return record ? *record : JobRecord{.created = created};
}

void SchedulerState::apply(const StateUpdate& changes) {
  for (const auto& [id, record] : changes.jobs) jobs.insert({id, record});
  if (changes.nodes) nodes = *changes.nodes;
  if (changes.power) power = *changes.power;
  if (changes.leader_notes) leader_notes = *changes.leader_notes;
  if (changes.wait_model) wait_model = changes.wait_model;
  if (changes.reservation_records) reservation_records = *changes.reservation_records;
  if (changes.accounts) accounts.apply(*changes.accounts);
  if (changes.controls) controls = *changes.controls;
  funds.apply(changes.funds);
  runtime_histories.apply(changes.runtime_histories);
  for (const auto& [who, totals] : changes.job_statistics) {
    if (totals.jobs > 0) {
      job_statistics.insert_or_assign(who, totals);
    } else {
      job_statistics.erase(who);
    }
  }
  if (changes.lines_written) unwritten_lines.clear();
  unwritten_lines.insert(unwritten_lines.end(), changes.lines.begin(), changes.lines.end());
}

}  // namespace lanai

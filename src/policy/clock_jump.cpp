#include "policy/clock_jump.hpp"

namespace lanai {
namespace {

JobRecord moved_by(Seconds jump, JobRecord record) {
  const auto move = [&](std::optional<Instant>& time) {
    if (time) *time += jump;
  };
  for (auto* time : {&record.last_counted, &record.released, &record.missing_since, &record.suspension.since,
                     &record.overusing_since, &record.node_down_since})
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

}  // namespace

LedgerChanges follow_clock_jump(const Ledger& ledger, Seconds jump) {
  LedgerChanges changes;
  for (const auto& [id, record] : ledger.jobs) {
    if (auto moved = moved_by(jump, *record); moved != *record) changes.put(id, std::move(moved));
  }
  if (ledger.nodes.empty()) return changes;
  for (auto& [name, node] : changes.nodes.emplace(ledger.nodes)) {
    node.last_failure += jump;
    if (node.avoided_until != Instant{}) node.avoided_until += jump;
  }
  return changes;
}

}  // namespace lanai

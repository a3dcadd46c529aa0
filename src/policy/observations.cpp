#include "policy/observations.hpp"

namespace lanai {

LedgerChanges observations_of(const Plan& plan, const Ledger& ledger) {
  LedgerChanges changes{.nodes = plan.changes.nodes};
  const JobRecord blank;
  for (const auto& [id, planned] : plan.changes.jobs) {
    const auto& seen = planned ? *planned : blank;
    const auto stored = planned ? ledger.draft(id, planned->created) : *ledger.jobs.at(id);
    auto record = stored;
    record.pause = seen.pause;
    record.suspension = seen.suspension;
    record.overusing_since = seen.overusing_since;
    record.node_down_since = seen.node_down_since;
    record.unwatched = seen.unwatched;
    if (record != stored) changes.put(id, std::move(record));
  }
  return changes;
}

}  // namespace lanai

#include "sched/policy/observations.hpp"

namespace lanai {

StateUpdate observations_of(const Plan& plan, const SchedulerState& state) {
  StateUpdate changes{.nodes = plan.changes.nodes};
  const JobRecord blank;
  for (const auto& [id, planned] : plan.changes.jobs) {
    const auto& seen = planned ? *planned : blank;
    const auto stored = planned ? state.draft(id, planned->created) : *state.jobs.at(id);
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

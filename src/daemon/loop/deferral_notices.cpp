#include "daemon/loop/deferral_notices.hpp"

#include "base/text.hpp"
#include "explain/wording/pending_reason.hpp"

namespace lanai {
namespace {

bool waits_for_nodes_to_return(const View& view, JobIndex index) {
  const auto* never = std::get_if<NeverFits>(&view.decision(index).verdict);
  return never != nullptr && never->fits_with_nodes_back;
}

bool is_newly_deferred_or_held(const JobRecord& record, Instant now) {
  return (record.deferral && record.deferral->since == now) ||
         (record.batch_hold && record.batch_hold->reason && record.batch_hold->since == now);
}

void announce_job(const View& view, JobIndex index, const LoopContext& context) {
  const auto reason = pending_reason(view, index);
  context.log(LogLevel::notice, fmt::format("job {}: {}", view.job(index).id, reason));
  context.notify(view.record(index).batch_hold ? "JOBHOLD" : "JOBDEFER",
                 fmt::format("job '{}': {}", view.job(index).short_id(), reason));
}

}  // namespace

void announce_deferrals(const View& view, const LoopContext& context) {
  std::vector<JobIndex> without_nodes;
  for (const auto& [id, record] : view.plan().changes.jobs) {
    if (!record || !is_newly_deferred_or_held(*record, view.plan().now)) continue;
    const auto index = view.cluster().find_job(id);
    if (!index) continue;
    if (record->deferral && waits_for_nodes_to_return(view, *index)) {
      without_nodes.push_back(*index);
    } else {
      announce_job(view, *index, context);
    }
  }
  if (without_nodes.size() == 1) announce_job(view, without_nodes.front(), context);
  if (without_nodes.size() <= 1) return;
  const auto text =
      fmt::format("job '{}' and {} are deferred until nodes that are down or offline return",
                  view.job(without_nodes.front()).short_id(), counted(std::ssize(without_nodes) - 1, "other job"));
  context.log(LogLevel::notice, text);
  context.notify("JOBDEFER", text);
}

}  // namespace lanai

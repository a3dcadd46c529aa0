#include "explain/estimate.hpp"

#include "base/text.hpp"
#include "explain/brief.hpp"
#include "explain/phrases.hpp"
#include "explain/standing.hpp"

namespace lanai {
namespace {

std::string firmness(const View& view, JobIndex index) {
  if (is<Preempts>(view.decision(index).verdict)) return "it starts as soon as the jobs that it preempts have left";
  return view.config().reservation_policy.value == ReservationPolicy::highest
             ? "no waiting job can put it off"
             : "a job of higher priority can take it over";
}

void forecast(const View& view, JobIndex index, StartEstimate& estimate) {
  const auto prospect = view.prospect(index);
  estimate.basis = prospect.start ? "forecast" : "unforeseeable";
  if (!prospect.start) {
    estimate.remark = "no time can be found at which its nodes are free; checkjob says what has them";
    return;
  }
  estimate.start = to_epoch(*prospect.start);
  estimate.partition = text_of(prospect.partition);
  estimate.remark = prospect.rough ? "a rough one, from the amount of work ahead of it in the queue"
                                   : "it holds if every job runs for its walltime, and none overtakes it";
}

}  // namespace

StartEstimate estimate_start(const View& view, JobIndex index) {
  const auto& job = view.job(index);
  const auto& verdict = view.decision(index).verdict;
  const auto standing = standing_of(view, index);
  const auto [allocation, start] = placement_of(view, index);
  StartEstimate estimate{.id = printable(job.id),
                         .procs = job.procs(),
                         .walltime = view.decision(index).walltime.count(),
                         .partition = text_of(partition_of(view, allocation))};
  if (list_of(standing) == List::active || standing == Standing::reserved || (!is_waiting(job.state) && start)) {
    estimate.basis = standing == Standing::reserved ? "reservation" : "started";
    estimate.start = to_epoch(start.value_or(view.plan().now));
    estimate.remark =
        standing == Standing::reserved ? firmness(view, index) : "it is " + std::string{to_string(standing)};
  } else if (const auto* starts = std::get_if<Starts>(&verdict)) {
    estimate.basis = "forecast";
    estimate.start = to_epoch(view.plan().now);
    estimate.partition = text_of(partition_of(view, &starts->allocation));
    estimate.remark = "there is room for it now; " + brief(view, index);
  } else if (standing == Standing::idle && is_foreseeable(verdict)) {
    forecast(view, index, estimate);
  } else {
    const bool is_finished = standing == Standing::finished;
    const auto* never = std::get_if<NeverFits>(&verdict);
    estimate.basis = (never != nullptr && !never->fits_with_nodes_back) || is_finished ? "impossible" : "blocked";
    estimate.remark = is_finished ? "it has finished" : printable(brief(view, index));
  }
  return estimate;
}

}  // namespace lanai

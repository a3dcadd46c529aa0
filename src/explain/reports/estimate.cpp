#include "explain/reports/estimate.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "config/config.hpp"
#include "explain/job_status.hpp"
#include "explain/wording/pending_reason.hpp"
#include "explain/wording/phrases.hpp"

namespace lanai {
namespace {

// Says what could still delay a job that has a reservation or is preempting.
std::string describe_reliability(const View& view, JobIndex index) {
  if (is<Preempts>(view.decision(index).verdict)) return "it starts as soon as the jobs that it preempts have left";
  if (std::get<Reserved>(view.decision(index).verdict).is_firm) return "no waiting job can delay it";
  return view.config().is_adaptive()
             ? "a job of higher priority can take it over, and a job that runs longer than predicted can delay it"
             : "a job of higher priority can take it over";
}

void forecast(const View& view, JobIndex index, StartEstimate& estimate) {
  const auto start_forecast = view.start_forecast(index);
  estimate.basis = start_forecast.start ? "forecast" : "unforeseeable";
  if (!start_forecast.start) {
    estimate.remark = is<OutsidePeriod, CrossesPeriod>(view.decision(index).verdict)
                          ? printable(pending_reason(view, index))
                          : "no time can be found at which its nodes are free; checkjob says what is using them";
    return;
  }
  estimate.start = to_epoch(*start_forecast.start);
  estimate.partition = text_of(start_forecast.partition);
  estimate.remark = start_forecast.rough ? "a rough estimate, from the amount of work ahead of it in the queue"
                                         : "it holds if every job runs for its walltime, and none overtakes it";
}

}  // namespace

std::optional<std::int64_t> expected_run_of(const View& view, JobIndex index) {
  const auto& job = view.job(index);
  const auto& decision = view.decision(index);
  if (!view.config().acts_on_predictions() || job.state == JobState::finished) return std::nullopt;
  const auto run = holds_nodes(job.state) ? time_run(job, &view.record(index), view.plan().now) : Seconds{0};
  return std::min(run + decision.predicted_run->rest_after(run), std::max(decision.walltime, run)).count();
}

std::optional<std::int64_t> expected_start_of(const View& view, JobIndex index) {
  if (!view.config().acts_on_predictions() || list_of(job_status_of(view, index)) != List::idle) return std::nullopt;
  auto start = view.start_forecast(index, Forecast::By::expectation).start;
  if (const auto* reserved = std::get_if<Reserved>(&view.decision(index).verdict))
    start = std::min(start.value_or(reserved->start), reserved->start);
  return start ? std::optional{to_epoch(*start)} : std::nullopt;
}

std::optional<StartRangeReport> start_range_of(const View& view, JobIndex index) {
  const auto range = view.start_range(index);
  return range ? std::optional{StartRangeReport{to_epoch(range->p50), to_epoch(range->p90)}} : std::nullopt;
}

StartEstimate estimate_start(const View& view, JobIndex index) {
  const auto& job = view.job(index);
  const auto& verdict = view.decision(index).verdict;
  const auto status = job_status_of(view, index);
  const auto [allocation, start] = placement_of(view, index);
  StartEstimate estimate{.id = printable(job.id),
                         .procs = job.procs(),
                         .walltime = view.decision(index).walltime.count(),
                         .partition = text_of(partition_of(view, allocation)),
                         .expected_run = expected_run_of(view, index),
                         .expected_start = expected_start_of(view, index),
                         .start_range = start_range_of(view, index)};
  if (list_of(status) == List::active || status == JobStatus::reserved || (!is_waiting(job.state) && start)) {
    estimate.basis = status == JobStatus::reserved ? "reservation" : "started";
    estimate.start = to_epoch(start.value_or(view.plan().now));
    estimate.remark =
        status == JobStatus::reserved ? describe_reliability(view, index) : "it is " + std::string{to_string(status)};
  } else if (const auto* starts = std::get_if<Starts>(&verdict)) {
    estimate.basis = "forecast";
    estimate.start = to_epoch(view.plan().now);
    estimate.partition = text_of(partition_of(view, &starts->allocation));
    estimate.remark = "there is room for it now; " + pending_reason(view, index);
  } else if ((status == JobStatus::idle || is<OutsidePeriod>(verdict)) && can_forecast(verdict)) {
    forecast(view, index, estimate);
  } else {
    const bool is_finished = status == JobStatus::finished;
    const auto* never = std::get_if<NeverFits>(&verdict);
    estimate.basis = (never != nullptr && !never->fits_with_nodes_back) || is_finished ? "impossible" : "blocked";
    estimate.remark = is_finished ? "it has finished" : printable(pending_reason(view, index));
  }
  return estimate;
}

}  // namespace lanai

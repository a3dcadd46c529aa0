#include "sched/backfill.hpp"

#include <algorithm>

namespace lanai {
namespace {

// The job's BACKFILLMETRIC. A double, since sums of processor-seconds can overflow an integer.
double metric_of(const Planner& planner, JobIndex job) {
  const auto& request = planner.cluster().job(job).request;
  const auto seconds = static_cast<double>(planner.decision(job).walltime.count());
  switch (planner.config().backfill.metric) {
    case BackfillMetric::seconds: return seconds;
    case BackfillMetric::proc_seconds: return static_cast<double>(request.procs()) * seconds;
    case BackfillMetric::nodes: return static_cast<double>(std::max<Amount>(request.node_count(), 1));
    case BackfillMetric::procs: break;
  }
  return static_cast<double>(request.procs());
}

bool is_candidate(const Planner& planner, JobIndex job, LimitLevel level) {
  if (!planner.is_open(job) || planner.entry(job).flags.has(Flag::no_backfill) || planner.is_over_limit(job, level))
    return false;
  return level == LimitLevel::soft || planner.is_over_limit(job, LimitLevel::soft);
}

std::vector<JobIndex> candidates(Planner& planner, const JobQueue& fitting, LimitLevel level) {
  const auto depth = static_cast<std::size_t>(planner.config().backfill.depth.value);
  std::vector<JobIndex> found;
  for (const auto job : fitting) {
    if (!planner.passes_quick_fit_tests(job) || !is_candidate(planner, job, level) || !planner.fits_now(job)) continue;
    found.push_back(job);
    if (depth > 0 && found.size() == depth) break;
  }
  return found;
}

bool try_backfill(Planner& planner, JobIndex job, LimitLevel level) {
  return planner.is_open(job) && !planner.is_over_limit(job, level) && planner.try_start(job, true);
}

// Until when freed processors are saved up for large jobs (Maui's backfill chunking).
Instant end_of_chunking(const Planner& planner) {
  if (!planner.config().backfill.uses_chunking()) return {};
  const auto duration = planner.config().backfill.chunk_duration;
  Instant last_end;
  // An end time far in the future was recorded before the clock was set back, and is ignored.
  const auto consider = [&](Instant end) {
    if (end <= planner.now() + duration) last_end = std::max(last_end, end);
  };
  consider(planner.state().accounts.last_end);
  for (const auto job : planner.cluster().jobs_past_waiting())
    consider(planner.cluster().job(job).ended.value_or(last_end));
  return std::min(last_end, planner.now()) + duration;
}

// Like FIRSTFIT, except that a large job that does not fit keeps the small jobs behind it waiting.
void backfill_in_chunks(Planner& planner, const JobQueue& queue, const JobQueue& fitting, LimitLevel level,
                        Instant until) {
  std::optional<JobIndex> gathering;
  auto next = fitting.begin();
  for (const auto job : queue) {
    if (next == fitting.end()) break;
    const bool large = planner.entry(job).procs >= planner.config().backfill.chunk_size.value;
    const bool fitted = job == *next;
    if (fitted) ++next;
    if (fitted && (large || !gathering)) {
      try_backfill(planner, job, level);
    } else if (fitted && planner.fits_now(job)) {
      planner.note(job, AwaitsChunk{*gathering, until});
      planner.expect_change(until);
    }
    if (large && !gathering && is_candidate(planner, job, LimitLevel::soft)) gathering = job;
  }
}

// Returns the indexes in `jobs` of the combination with the highest total metric, among the first BACKFILLMAXSCHEDULES
// that a depth-first search reaches. The first combination is FIRSTFIT's, and ties go to the earlier one.
std::vector<std::size_t> best_combination(Planner& planner, const std::vector<JobIndex>& jobs, LimitLevel level) {
  std::vector<double> metric_from(jobs.size() + 1);
  for (auto index = jobs.size(); index-- > 0;)
    metric_from[index] = metric_from[index + 1] + metric_of(planner, jobs[index]);
  std::vector<std::size_t> chosen;
  std::vector<std::size_t> best;
  double total = 0;
  double best_total = 0;
  std::size_t next = 0;
  // The limit on `steps` bounds the work when each combination takes many attempts to complete.
  const auto schedules = planner.config().backfill.max_schedules;
  for (std::int64_t tried = 0, steps = 0; tried == 0 || (tried < schedules && steps / 100 < schedules); ++tried) {
    for (; next < jobs.size() && total + metric_from[next] > best_total; ++next, ++steps) {
      if (!try_backfill(planner, jobs[next], level)) continue;
      chosen.push_back(next);
      total += metric_of(planner, jobs[next]);
    }
    if (total > best_total) std::tie(best, best_total) = std::tie(chosen, total);
    if (chosen.empty()) break;
    planner.undo_start();
    total -= metric_of(planner, jobs[chosen.back()]);
    next = chosen.back() + 1;
    chosen.pop_back();
  }
  for (; !chosen.empty(); chosen.pop_back()) planner.undo_start();
  return best;
}

}  // namespace

void backfill(Planner& planner, const JobQueue& queue, const JobQueue& fitting, LimitLevel level) {
  const auto policy = planner.config().backfill.policy.value;
  if (policy == BackfillPolicy::none || planner.idle_procs() == 0 || fitting.empty()) return;
  if (level == LimitLevel::hard && !planner.has_soft_limits()) return;
  auto jobs = candidates(planner, fitting, level);
  if (const auto until = end_of_chunking(planner); until > planner.now()) {
    backfill_in_chunks(planner, queue, jobs, level, until);
    return;
  }
  if (policy == BackfillPolicy::preempt && planner.config().backfill.order == BackfillOrder::duration) {
    std::ranges::stable_sort(jobs, {}, [&](JobIndex job) { return planner.decision(job).walltime; });
  }
  if (policy == BackfillPolicy::best_fit) {
    std::ranges::stable_sort(jobs, std::greater{}, [&](JobIndex job) { return metric_of(planner, job); });
  }
  if (policy == BackfillPolicy::greedy) {
    for (const auto index : best_combination(planner, jobs, level)) try_backfill(planner, jobs[index], level);
  }
  for (const auto job : jobs) try_backfill(planner, job, level);
}

}  // namespace lanai

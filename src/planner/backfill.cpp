#include "planner/backfill.hpp"

#include <algorithm>

namespace lanai {
namespace {

// A double, since sums of processor-seconds need not fit an integer.
double worth(const Planner& planner, JobIndex job) {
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

std::vector<JobIndex> candidates(Planner& planner, const std::vector<JobIndex>& queue, LimitLevel level) {
  const auto depth = static_cast<std::size_t>(planner.config().backfill.depth.value);
  std::vector<JobIndex> found;
  for (const auto job : queue) {
    if (!planner.may_fit_now(job) || !planner.is_open(job) || planner.is_over_limit(job, level)) continue;
    if (level == LimitLevel::hard && !planner.is_over_limit(job, LimitLevel::soft)) continue;
    if (planner.fits_now(job)) found.push_back(job);
    if (depth > 0 && found.size() == depth) break;
  }
  return found;
}

bool try_backfill(Planner& planner, JobIndex job, LimitLevel level) {
  return planner.is_open(job) && !planner.is_over_limit(job, level) && planner.try_start(job, true);
}

// The places in `jobs` of the combination that is worth most, among the first BACKFILLMAXSCHEDULES that a depth-first
// search reaches. The first of those is FIRSTFIT's, and ties go to the earlier.
std::vector<std::size_t> best_combination(Planner& planner, const std::vector<JobIndex>& jobs, LimitLevel level) {
  std::vector<double> worth_from(jobs.size() + 1);
  for (auto place = jobs.size(); place-- > 0;) worth_from[place] = worth_from[place + 1] + worth(planner, jobs[place]);
  std::vector<std::size_t> chosen;
  std::vector<std::size_t> best;
  double total = 0;
  double best_total = 0;
  std::size_t next = 0;
  // The second term bounds the work where each combination takes long to complete.
  const auto schedules = planner.config().backfill.max_schedules;
  for (std::int64_t tried = 0, steps = 0; tried == 0 || (tried < schedules && steps / 100 < schedules); ++tried) {
    for (; next < jobs.size() && total + worth_from[next] > best_total; ++next, ++steps) {
      if (!try_backfill(planner, jobs[next], level)) continue;
      chosen.push_back(next);
      total += worth(planner, jobs[next]);
    }
    if (total > best_total) std::tie(best, best_total) = std::tie(chosen, total);
    if (chosen.empty()) break;
    planner.undo_start();
    total -= worth(planner, jobs[chosen.back()]);
    next = chosen.back() + 1;
    chosen.pop_back();
  }
  for (; !chosen.empty(); chosen.pop_back()) planner.undo_start();
  return best;
}

}  // namespace

void backfill(Planner& planner, const std::vector<JobIndex>& queue, LimitLevel level) {
  const auto policy = planner.config().backfill.policy.value;
  if (policy == BackfillPolicy::none || planner.idle_procs() == 0) return;
  if (level == LimitLevel::hard && !planner.has_soft_limits()) return;
  auto jobs = candidates(planner, queue, level);
  if (policy == BackfillPolicy::best_fit) {
    std::ranges::stable_sort(jobs, std::greater{}, [&](JobIndex job) { return worth(planner, job); });
  }
  if (policy == BackfillPolicy::greedy) {
    for (const auto place : best_combination(planner, jobs, level)) try_backfill(planner, jobs[place], level);
  }
  for (const auto job : jobs) try_backfill(planner, job, level);
}

}  // namespace lanai

#include "offline/whatif/whatif.hpp"

#include "base/text.hpp"
#include "explain/wording/interventions.hpp"
#include "explain/wording/phrases.hpp"
#include "sched/policy/prediction.hpp"

namespace lanai::advise {
namespace {

// Each job's run time, by id. Both simulations use the same times, so that only the proposed change makes a difference.
std::unordered_map<std::string, Seconds> run_times(const View& view, const RuntimeHistories& runtime_histories,
                                                   bool by_expectation) {
  std::unordered_map<std::string, Seconds> times;
  for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
    const auto& job = view.job(index);
    auto time = view.decision(index).walltime;
    if (by_expectation) {
      const auto run = holds_nodes(job.state) ? time_run(job, &view.record(index), view.plan().now) : Seconds{0};
      const auto* in_use = view.decision(index).predicted_run;
      const auto predicted = in_use != nullptr ? *in_use
                                               : predict_run(finished_runs_of(runtime_histories, job.credentials.user),
                                                             traits_of(job), time);
      time = std::min(time, run + predicted.rest_after(run));
    }
    times.emplace(job.id, time + view.record(index).suspension.until(view.plan().now));
  }
  return times;
}

std::optional<std::int64_t> start_in(const QueueProjection& projection, const std::string& id, Instant horizon) {
  const auto found = projection.starts().find(id);
  return found != projection.starts().end() && found->second <= horizon ? std::optional{to_epoch(found->second)}
                                                                        : std::nullopt;
}

// Adds one job to a user's totals. `is_whole` means that the simulations ran to their end, so a job with no start never
// starts.
void count_shift(const MovedJob& job, bool has_moved, bool is_whole, MovedUser& sum) {
  const bool is_later = has_moved && (job.shift > 0 || !job.new_start);
  sum.later += is_later ? 1 : 0;
  sum.sooner += has_moved && !is_later ? 1 : 0;
  ++sum.jobs;
  if (is_whole && is_later && !job.new_start) {
    ++sum.never;
    return;
  }
  sum.mean_shift += (static_cast<double>(job.shift) - sum.mean_shift) / static_cast<double>(sum.jobs - sum.never);
  sum.worst_shift = std::max(sum.worst_shift, job.shift);
}

void compare_starts(const View& view, const SchedulerState& state, const QueueProjection& baseline,
                    const QueueProjection& changed, WhatIfReport& report) {
  std::map<std::string, MovedUser> users;
  for (const auto index : view.plan().queue) {
    const auto& job = view.job(index);
    if (job.state == JobState::array_parent ||
        present_allocation(job, state.find(job.id, job.created).get()) != nullptr)
      continue;
    MovedJob moved{printable(job.id), text_of(job.credentials.user), job.procs(),
                   start_in(baseline, job.id, from_epoch(report.horizon)),
                   start_in(changed, job.id, from_epoch(report.horizon))};
    if (!report.is_whole || (moved.start && moved.new_start))
      moved.shift = moved.new_start.value_or(report.horizon) - moved.start.value_or(report.horizon);
    const bool has_moved = moved.start != moved.new_start;
    count_shift(moved, has_moved, report.is_whole, report.all);
    count_shift(moved, has_moved, report.is_whole, users.try_emplace(moved.user, MovedUser{moved.user}).first->second);
    if (has_moved) report.jobs.push_back(std::move(moved));
  }
  for (auto& [name, user] : users) {
    if (user.sooner + user.later > 0) report.users.push_back(std::move(user));
  }
  std::ranges::stable_sort(report.users, std::greater{},
                           [](const MovedUser& user) { return std::pair{user.never, user.mean_shift}; });
  std::ranges::stable_sort(report.jobs, std::greater{},
                           [](const MovedJob& job) { return std::pair{!job.new_start, job.shift}; });
}

}  // namespace

WhatIfReport what_if(const View& view, const SchedulerState& state, Scenario proposed, bool by_expectation,
                     const std::function<bool()>& keep_going) {
  const auto now = view.plan().now;
  const auto times = run_times(view, state.runtime_histories, by_expectation);
  const auto run_time = [&](const Job& job) { return times.at(job.id); };
  QueueProjection baseline{view.cluster(), {std::make_shared<const Config>(view.config()), state}, now, run_time};
  QueueProjection changed{view.cluster(), std::move(proposed), now, run_time};
  const auto next = [&] { return std::min(baseline.next(), changed.next()); };
  auto last = now;
  while (next() == last || (next() < end_of_time && keep_going())) {
    last = next();
    (baseline.next() == last ? baseline : changed).step();
  }
  WhatIfReport report{to_epoch(last), next() == end_of_time};
  if (report.is_whole) {
    report.horizon = to_epoch(now);
    for (const auto* projection : {&baseline, &changed}) {
      for (const auto& [id, start] : projection->starts()) report.horizon = std::max(report.horizon, to_epoch(start));
    }
  }
  compare_starts(view, state, baseline, changed, report);
  for (const auto& [id, interruption] : changed.interruptions()) {
    const auto index = view.cluster().find_job(id);
    if (!index || baseline.interruptions().contains(id)) continue;
    report.interrupted.push_back({printable(id), text_of(view.job(*index).credentials.user), to_epoch(interruption.at),
                                  std::string{past_participle(interruption.action)}});
    if (interruption.restart) report.interrupted.back().restart = to_epoch(*interruption.restart);
  }
  return report;
}

}  // namespace lanai::advise

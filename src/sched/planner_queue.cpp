// The Planner's first step: every job's priority, and the queue of eligible jobs.
#include <algorithm>
#include <utility>

#include "base/radix_sort.hpp"
#include "sched/job_order.hpp"
#include "sched/owners_order.hpp"
#include "sched/planner.hpp"
#include "sched/policy/adaptive.hpp"

namespace lanai {
namespace {

const Verdict not_waiting_verdict{NotWaiting{}};
const Verdict start_sent_verdict{StartSent{}};
const Verdict open_verdict{NoFreeResources{}};

}  // namespace

void Planner::consult_calendar() {
  auto& calendar = pass_cache_.calendar;
  if (!calendar.restricts_jobs()) return;
  for (Periods periods; periods.bits < SiteCalendar::kinds_of_class; ++periods.bits)
    terms_now_.push_back(calendar.terms_at(periods, now()));
  if (const auto edge = calendar.next_edge(now()); edge < end_of_time) expect_period(edge);
}

// This is apart from the EligibilityFilter, whose results are cached, as it changes with the time.
void Planner::check_period(JobIndex job) {
  if (const auto& closed = terms_for(job).closed) note(job, *closed);
}

// A peak of the backlog lasts for months, so neither a job that can never run nor an outage may cause one.
void Planner::set_adaptive_scale() {
  double work = 0;
  for (const auto* entry : entries_) {
    const auto& record = entry->record;
    if (entry->shape == nullptr || entry->allocation != nullptr || (record && (record->held() || record->deferral)))
      continue;
    if (!pass_cache_.fit_cache[entry->shape->id].infeasible)
      work += static_cast<double>(entry->procs) * seconds_in(entry->predicted_run->mean());
  }
  const auto& nodes = pass_cache_.node_table;
  const auto procs_in = [&](const NodeSet& some) {
    Amount procs = 0;
    some.for_each(NodeSet::unmasked, [&](Position node) { procs += nodes.procs(node); });
    return procs;
  };
  const auto procs = procs_in(nodes.all());
  const auto site = state_.runtime_histories.site.value_or(SiteRuntimeHistory{});
  auto& peaked = plan_.changes.runtime_histories.site;
  if (procs > 0) peaked = with_new_peak(site, work / static_cast<double>(procs), now());
  plan_.adaptive =
      lanai::adaptive_scale(config_.backfill, peaked ? *peaked : site, procs_in(nodes.in_service()), now());
}

PriorityInput Planner::priority_input(const JobEntry& entry, Seconds eligible_time) const {
  PriorityInput input{entry.policy->priority,
                      entry.policy->limits,
                      entry.demand(),
                      eligible_time,
                      std::nullopt,
                      entry.record.get(),
                      entry.predicted_run.get(),
                      &plan_.adaptive,
                      is_overdue(entry, eligible_time)};
  if (holds_nodes(entry.state)) {
    input.run =
        entry.ends_on_time ? entry.walltime - (entry.until - now()) : time_run(*entry.job, entry.record.get(), now());
  }
  return input;
}

double Planner::credential_priority_of(const JobEntry& entry) {
  auto& known = results_for(entry).priority;
  if (!known) known = pass_cache_.policies.priorities.credential_part_of(priority_input(entry, {}));
  return *known;
}

std::int64_t Planner::priority_of(JobEntry& entry, Seconds eligible_time) {
  const auto input = priority_input(entry, eligible_time);
  const auto& priorities = pass_cache_.policies.priorities;
  if (!std::exchange(entry.has_linear_priority, true)) entry.linear_priority = priorities.linear_part_of(input);
  return priorities.of(input, entry.linear_priority.at(eligible_time) + credential_priority_of(entry));
}

// Lists a waiting job for the steps that must look at it. It is in none of the lists if it is eligible, has no record,
// flags or limits, and so can only start or lack resources.
void Planner::list_waiting_job(JobIndex job, const JobEntry& entry) {
  if (!entry.known_eligible) unexamined_.push_back(job);
  if (entry.record || entry.has_running_limits) to_review_.insert(job);
  if (!entry.has_own_rules && !entry.has_detailed_record) return;
  exceptional_.push_back(job);
  waiting_flags_.add(entry.flags);
  if (entry.has_detailed_record && entry.record->has_claim) has_claims_ = true;
}

// The same for a job that does not wait, or whose start has been sent.
void Planner::list_other_job(JobIndex job, const JobEntry& entry) {
  if (holds_nodes(entry.state) && !entry.ends_on_time) irregular_.push_back(job);
  if ((entry.record && !entry.runs_undisturbed) || entry.state == JobState::suspended) to_review_.insert(job);
}

// This is the one walk through all jobs before the pass's steps, so it also gathers what those need to know.
void Planner::add_decisions() {
  const auto& priorities = pass_cache_.policies.priorities;
  const bool has_no_other_terms = !priorities.has_other_terms() && !config_.is_adaptive();
  const bool has_credential_terms = priorities.has_credential_terms();
  const auto time = now();
  plan_.queue.resize(entries_.size());
  auto last_waiting = plan_.queue.begin();
  auto last_priority = std::numeric_limits<std::int64_t>::max();
  auto last_submitted = Instant::min();
  for (JobIndex job = 0; job < entries_.size(); ++job) {
    auto& entry = *entries_[job];
    const auto eligible_time = entry.eligible_time.at(time);
    const auto priority = has_no_other_terms && entry.has_linear_priority && !entry.has_system_priority
                              ? priorities.rounded(entry.linear_priority.at(eligible_time) +
                                                   (has_credential_terms ? credential_priority_of(entry) : 0))
                              : priority_of(entry, eligible_time);
    if (is_waiting(entry.state) && entry.allocation == nullptr) {
      plan_.decisions.begin_with(job, entry, open_verdict, priority);
      *last_waiting++ = job;
      if (priority > std::exchange(last_priority, priority)) is_by_priority_ = false;
      if (entry.submitted < std::exchange(last_submitted, entry.submitted)) is_by_submit_time_ = false;
      if (entry.has_owners_order) has_owners_orders_ = true;
      fewest_procs_ = std::min(fewest_procs_, entry.procs);
      list_waiting_job(job, entry);
      continue;
    }
    plan_.decisions.begin_with(job, entry, is_waiting(entry.state) ? start_sent_verdict : not_waiting_verdict,
                               priority);
    list_other_job(job, entry);
  }
  plan_.queue.erase(last_waiting, plan_.queue.end());
}

// Equal priorities are ordered by submit time, then by the resource manager's order.
void Planner::sort_by_priority() {
  if (!is_by_submit_time_) radix_sort(plan_.queue, [&](JobIndex job) { return to_epoch(entry(job).submitted); });
  if (!is_in_order()) radix_sort(plan_.queue, [&](JobIndex job) { return -decision(job).priority; });
}

// Also applies the formula's thresholds. Blocked jobs go last, so that they take no turn in a round robin.
void Planner::sort_by_ranks() {
  JobQueue open;
  JobQueue blocked;
  for (const auto job : plan_.queue) {
    if (auto below = is_open(job) ? check_thresholds(*this, job) : std::nullopt) note(job, *below);
    (is_open(job) ? open : blocked).push_back(job);
  }
  plan_.queue = in_order_of_turns(*this, open);
  std::ranges::copy(in_order_of_turns(*this, blocked), std::back_inserter(plan_.queue));
}

// The EligibilityFilter sees the jobs before they are sorted, because visiting them in memory order is faster.
JobQueue Planner::rank_eligible_jobs() {
  const bool is_plain = pass_cache_.policies.order.is_plain();
  const bool counts_waiting = usage_.has_limits_on_waiting();
  if (!is_plain) {
    plan_.ranks.resize(entries_.size());
    score_jobs(*this);
  }
  for (const auto job : unexamined_) examine(job);
  for (const auto job : terms_now_.empty() ? std::span<JobIndex>{} : std::span{plan_.queue}) {
    to_review_.insert(job);
    if (is_open(job)) check_period(job);
  }
  is_plain ? sort_by_priority() : sort_by_ranks();
  if (is_plain && has_owners_orders_ && config_.order.follows_owners) apply_owners_order(entries_, plan_);
  if (!plan_.decisions.has_edits() && !counts_waiting) return plan_.queue;
  JobQueue eligible;
  eligible.reserve(plan_.queue.size());
  std::ranges::copy_if(plan_.queue, std::back_inserter(eligible), [&](JobIndex job) {
    return is_open(job) && (!counts_waiting || entry(job).policy->limits.waiting.empty() || count_as_waiting(job));
  });
  return eligible;
}

void Planner::examine(JobIndex job) {
  auto& entry = *entries_[job];
  if (job + prefetch_distance < entries_.size()) prefetch(*entries_[job + prefetch_distance]->job);
  const auto* infeasible = entry.shape != nullptr ? &pass_cache_.fit_cache[entry.shape->id].infeasible : nullptr;
  const EligibilityInput input{*entry.job, *entry.policy, entry.demand(), decision(job).priority,
                               infeasible != nullptr && *infeasible ? &**infeasible : nullptr};
  auto record = draft(job);
  auto blocked = eligibility_.examine(input, record);
  entry.known_eligible = !blocked && !record.is_edited() && eligibility_.is_cacheable(input, *record);
  save(job, record);
  if (blocked) note(job, std::move(*blocked));
}

// Applies the limits on waiting jobs, and returns whether the job stays eligible. A job that is over a hard limit on
// running jobs is not counted against them, and a job that keeps a reservation is never excluded by them.
bool Planner::count_as_waiting(JobIndex job) {
  auto& entry = *entries_[job];
  const auto& throttles = entry.policy->limits.waiting;
  entry.beyond_soft_queue = false;
  if (is_over_limit(job, LimitLevel::hard)) return true;
  const auto* record = entry.record.get();
  const bool keeps_place = record != nullptr && record->keeps_reservation();
  if (!keeps_place) {
    if (const auto over = usage_.check(throttles, entry.demand(), LimitLevel::hard)) {
      note(job, *over);
      queue_is_limited_ = true;
      return false;
    }
    if (const auto over = usage_.check(throttles, entry.demand(), LimitLevel::soft)) {
      beyond_soft_queue_.emplace(job, *over);
      entry.beyond_soft_queue = queue_is_limited_ = true;
      to_review_.insert(job);
    }
  }
  const bool is_over_soft_limit = has_soft_limits() && is_over_limit(job, LimitLevel::soft);
  usage_.charge(throttles, entry.demand(), 1, is_over_soft_limit ? LimitLevel::hard : LimitLevel::soft);
  return true;
}

}  // namespace lanai

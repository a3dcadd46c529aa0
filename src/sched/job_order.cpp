#include "sched/job_order.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

namespace lanai {
namespace {

JobFigures figures_for(Planner& planner, JobIndex job) {
  const auto& entry = planner.entry(job);
  return planner.context().policies.figures_of(*entry.job, *entry.policy, planner.decision(job).eligible_time,
                                               planner.now());
}

// Whether an administrator's setspri, or the bound on waiting, puts the job ahead of all others.
bool goes_ahead_of_all(const Planner& planner, JobIndex job) {
  const auto& record = planner.entry(job).record;
  return planner.is_overdue(job) || (record && record->system_priority && !record->system_priority->relative);
}

// The job's priority without rounding.
double exact_priority(const Planner& planner, JobIndex job) {
  const auto formula = planner.rank(job).formula;
  if (!formula || goes_ahead_of_all(planner, job)) return static_cast<double>(planner.decision(job).priority);
  const auto& record = planner.entry(job).record;
  return *formula + static_cast<double>(record && record->system_priority ? record->system_priority->value : 0);
}

// Lines 1 to 6 of the order. The lowest key goes first.
auto leading_key(Planner& planner, JobIndex job) {
  const auto& entry = planner.entry(job);
  const auto& order = planner.config().order;
  const auto level = planner.rank(job).level;
  const auto preempted = preemption_time(planner, job);
  const bool keeps_to_its_queue =
      order.queues.value == QueueOrder::by_queue &&
      (level < 0 || (!preempted && !present_level(planner, job).traits.has(PreemptionTrait::express)));
  return std::tuple{goes_ahead_of_all(planner, job) ? -planner.decision(job).priority : unlimited,
                    !(order.strict && entry.job->request.needs_reservation),
                    keeps_to_its_queue ? entry.policy->order.queue_place + 1 : 0,
                    -level,
                    preempted.value_or(end_of_time),
                    -exact_priority(planner, job)};
}

// OpenPBS's queue_rank is a time in microseconds.
std::int64_t arrival_of(const Job& job) {
  return job.queue_rank != 0 ? job.queue_rank : to_epoch(job.submitted) * 1'000'000;
}

}  // namespace

void score_jobs(Planner& planner) {
  for (JobIndex job = 0; job < planner.cluster().jobs().size(); ++job) {
    JobRank rank{.level = present_level(planner, job).value};
    if (auto* formula = planner.entry(job).policy->order.formula) {
      const auto value = formula->value_for(figures_for(planner, job));
      rank.formula = value.value_or(0);
      rank.formula_failed = !value;
      planner.set_priority(
          job, priority_by_formula(value.value_or(0), planner.is_overdue(job), planner.entry(job).record.get()));
    }
    planner.rank(job) = rank;
  }
}

std::optional<BelowThreshold> check_thresholds(Planner& planner, JobIndex job) {
  const auto& terms = planner.entry(job).policy->order;
  const auto& own = planner.config().order.threshold;
  const auto value = planner.rank(job).formula;
  if (own && value && *value <= own->value) return BelowThreshold{*value, own->value, own->origin};
  if (terms.server_formula == nullptr || !terms.rules->threshold) return std::nullopt;
  const double servers_value =
      (terms.server_formula == terms.formula ? value : terms.server_formula->value_for(figures_for(planner, job)))
          .value_or(0);
  if (servers_value > *terms.rules->threshold) return std::nullopt;
  return BelowThreshold{servers_value, *terms.rules->threshold, terms.rules->threshold_origin};
}

PreemptionLevel present_level(Planner& planner, JobIndex job) {
  const auto& entry = planner.entry(job);
  const auto* rules = entry.policy->order.preemption;
  return rules != nullptr ? level_of(*rules, *entry.policy, entry.demand(), planner.context().policies)
                          : PreemptionLevel{};
}

std::optional<Instant> preemption_time(const Planner& planner, JobIndex job) {
  const auto& entry = planner.entry(job);
  if (entry.policy->order.preemption == nullptr || holds_procs(entry.state)) return std::nullopt;
  if (!entry.record || !entry.record->intervention) return entry.job->ranking->preempted;
  const auto& last = *entry.record->intervention;
  const bool has_run_since = last.start_count != entry.job->start_count ||
                             (last.action == JobAction::resume) == (last.progress == Intervention::Progress::done);
  return last.cause == Intervention::Cause::preemption && !has_run_since ? std::optional{last.at} : std::nullopt;
}

JobTurns::JobTurns(Planner& planner, const JobQueue& jobs) : planner_{planner} {
  const bool alternates = planner.config().order.queues.value == QueueOrder::round_robin;
  std::map<std::size_t, Lane> by_place{{0, Lane{unlimited}}};
  for (const auto job : jobs) {
    const auto& policy = *planner.entry(job).policy;
    const bool has_lane =
        alternates && !goes_ahead_of_all(planner, job) && !planner.entry(job).job->request.needs_reservation;
    auto& lane = by_place[has_lane ? policy.order.queue_place + 1 : 0];
    if (has_lane) lane.priority = policy.queue != nullptr ? policy.queue->priority : -unlimited;
    lane.jobs.push_back(job);
  }
  for (auto& [place, lane] : by_place) sort(lanes_.emplace_back(std::move(lane)).jobs);
}

void JobTurns::sort(JobQueue& jobs) const {
  static const Name by_level{"preempt_priority"};
  const auto& keys = planner_.config().order.keys.value;
  std::vector<JobVariable> variables;
  variables.reserve(keys.size());
  for (const auto& key : keys) variables.emplace_back(key.name);
  std::vector<std::tuple<decltype(leading_key(planner_, 0)), std::vector<double>, std::int64_t, JobIndex>> sorted;
  sorted.reserve(jobs.size());
  for (const auto job : jobs) {
    std::vector<double> values(keys.size());
    for (std::size_t index = 0; index < keys.size(); ++index) {
      const double value = keys[index].name == by_level ? static_cast<double>(planner_.rank(job).level)
                                                        : variables[index].value_for(figures_for(planner_, job));
      values[index] = keys[index].high_first ? -value : value;
    }
    sorted.emplace_back(leading_key(planner_, job), std::move(values), arrival_of(*planner_.entry(job).job), job);
  }
  std::ranges::sort(sorted);
  std::ranges::transform(sorted, jobs.rbegin(), [](const auto& each) { return std::get<3>(each); });
}

std::optional<JobIndex> JobTurns::next() {
  while (first_ < lanes_.size() && lanes_[first_].jobs.empty()) ++first_;
  if (first_ == lanes_.size()) return std::nullopt;
  const auto alternates = [&](std::size_t lane) {
    return lane < lanes_.size() && lanes_[lane].priority == lanes_[first_].priority;
  };
  next_ = std::max(next_, first_);
  while (alternates(next_) && lanes_[next_].jobs.empty()) ++next_;
  last_ = alternates(next_) ? next_ : first_;
  next_ = alternates(last_ + 1) ? last_ + 1 : first_;
  const auto job = lanes_[last_].jobs.back();
  lanes_[last_].jobs.pop_back();
  return job;
}

JobQueue JobTurns::take_siblings_of(JobIndex job) {
  const auto array = array_id_of(planner_.cluster().job(job).id);
  auto& rest = lanes_[last_].jobs;
  JobQueue siblings;
  for (; !array.empty() && !rest.empty(); rest.pop_back()) {
    const auto& other = planner_.entry(rest.back());
    if (other.state != JobState::queued || array_id_of(other.job->id) != array) break;
    siblings.push_back(rest.back());
  }
  return siblings;
}

void JobTurns::review_levels() {
  for (auto& lane : lanes_) {
    bool has_changed = false;
    for (const auto job : lane.jobs) {
      const auto level = present_level(planner_, job).value;
      has_changed = std::exchange(planner_.rank(job).level, level) != level || has_changed;
    }
    if (has_changed) sort(lane.jobs);
  }
}

JobQueue in_order_of_turns(Planner& planner, const JobQueue& jobs) {
  JobQueue ordered;
  ordered.reserve(jobs.size());
  JobTurns turns{planner, jobs};
  while (const auto job = turns.next()) ordered.push_back(*job);
  return ordered;
}

}  // namespace lanai

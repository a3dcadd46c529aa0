#include "sched/running_jobs.hpp"

#include <algorithm>

#include "sched/job_order.hpp"
#include "sched/policy/enforcement.hpp"
#include "sched/policy/grants.hpp"
#include "sched/policy/interventions.hpp"

namespace lanai {
namespace {

constexpr Seconds shortest_suspension{10};

// Null unless the job is suspended and Lanai suspended it. A job that someone else suspended is left for them to
// resume.
const Intervention* suspension_of(const JobEntry& entry) {
  if (entry.state != JobState::suspended || !entry.record) return nullptr;
  const auto& last = entry.record->intervention;
  return last && last->explains_suspension() ? &*last : nullptr;
}

// The suspension that resuming the job would end. The server tells of one that an earlier scheduler made.
Intervention suspension_to_end(const JobEntry& entry) {
  if (const auto* own = suspension_of(entry)) return *own;
  return {.action = JobAction::suspend,
          .at = entry.job->ranking->preempted.value_or(Instant{}),
          .rule = {Name{"the server's record"}}};
}

Occupant released_by(const JobEntry& entry) {
  return {*entry.job, *entry.access, *entry.allocation, Occupant::Portion::released};
}

Demand rest_of(const Planner& planner, const JobEntry& entry) {
  return {&entry.job->request, entry.procs,
          time_left(*entry.job, entry.record.get(), entry.walltime, planner.config(), planner.now())};
}

void plan_resumption(Planner& planner, JobIndex job, Instant start) {
  const auto& entry = planner.entry(job);
  const auto rest = rest_of(planner, entry);
  planner.context().occupancy.take(released_by(entry), {start, start + rest.time});
  if (start == planner.now()) planner.context().policies.usage.charge(entry.policy->limits.running, rest);
  planner.note(job, AwaitsResumption{start});
}

// The first time from `from` on at which the job's resources are free, and the calendar lets it run to its end.
std::optional<Instant> first_resumption(Planner& planner, const JobEntry& entry, Instant from, Seconds length) {
  auto& context = planner.context();
  for (auto allowed = context.calendar.first_start(entry.policy->periods, from, length); allowed;) {
    const auto free = context.occupancy.first_opening(released_by(entry), {*allowed, *allowed + length});
    if (!free) break;
    allowed = context.calendar.first_start(entry.policy->periods, *free, length);
    if (allowed == free) return free;
  }
  return std::nullopt;
}

}  // namespace

Resumption try_resume(Planner& planner, JobIndex job, bool may_reserve) {
  const auto& entry = planner.entry(job);
  auto last = suspension_to_end(entry);
  const auto rest = rest_of(planner, entry);
  if (const auto over = planner.context().policies.usage.check(entry.policy->limits.running, rest, LimitLevel::hard)) {
    planner.note(job, *over);
    return Resumption::waits;
  }
  const auto least =
      last.cause == Intervention::Cause::resource_use ? planner.config().enforcement.min_suspension : Seconds{0};
  const auto due = last.action == JobAction::resume ? retry_of(last) : last.at + std::max(least, shortest_suspension);
  const bool clock_went_back = planner.now() < last.at;
  const auto from = clock_went_back ? planner.now() : std::max(due, planner.now());
  const auto start = first_resumption(planner, entry, from, rest.time);
  if (!start || (*start > from && !may_reserve)) return Resumption::waits;
  plan_resumption(planner, job, *start);
  planner.expect_change(from);
  if (*start > planner.now()) return *start > from ? Resumption::reserved : Resumption::resumes;
  planner.intervene(job, {.action = JobAction::resume,
                          .cause = last.cause,
                          .subject = std::move(last.subject),
                          .limit = last.limit,
                          .measured = last.measured,
                          .rule = last.rule});
  return Resumption::resumes;
}

void occupy_for_pending_resumptions(Planner& planner) {
  for (const auto job : planner.irregular()) {
    const auto* last = suspension_of(planner.entry(job));
    if (last != nullptr && last->is_pending()) plan_resumption(planner, job, planner.now());
  }
}

JobQueue resumable_jobs(const Planner& planner) {
  JobQueue jobs;
  std::ranges::copy_if(planner.irregular(), std::back_inserter(jobs), [&](JobIndex job) {
    const auto& entry = planner.entry(job);
    if (entry.state != JobState::suspended || (entry.record && entry.record->held())) return false;
    const auto* last = suspension_of(entry);
    if (last == nullptr) return entry.job->ranking->preempted.has_value();
    return !last->is_pending() && last->cause != Intervention::Cause::command;
  });
  return jobs;
}

void resume_suspended(Planner& planner) {
  auto jobs = resumable_jobs(planner);
  std::ranges::stable_sort(jobs, std::greater{}, [&](JobIndex job) { return planner.decision(job).priority; });
  if (!jobs.empty() && !planner.context().policies.order.is_plain()) jobs = in_order_of_turns(planner, jobs);
  for (const auto job : jobs) try_resume(planner, job, true);
}

void enforce(Planner& planner, const JobQueue& eligible) {
  const auto waits = [&](JobIndex job) {
    return !is<Starts, StartSent, Preempts, NotOffered, SchedulingOff>(planner.decision(job).verdict);
  };
  const Enforcer enforcer{planner.cluster(), planner.config(), std::ranges::any_of(eligible, waits), planner.now()};
  for (const auto job : enforcer.watches_all() ? planner.active() : planner.irregular()) {
    const auto& entry = planner.entry(job);
    auto record = planner.draft(job);
    auto found = enforcer.examine(*entry.job, *entry.policy, entry.walltime, record);
    const bool may_act = may_intervene(*record, planner.now()) && !planner.has_intervened(job);
    planner.save(job, record);
    if (found && may_act) planner.intervene(job, std::move(*found));
  }
  const auto& rule = planner.config().allocation_manager.on_failure;
  if (rule.value != AmConfig::OnFailure::cancel && !planner.any_waiting_job_has(Flag::no_queue)) return;
  for (const auto job : planner.waiting()) {
    const auto& entry = planner.entry(job);
    const bool is_unfunded = rule.value == AmConfig::OnFailure::cancel &&
                             is<LacksFunds>(planner.decision(job).verdict) && !planner.draft(job)->held();
    if (!(is_unfunded || (entry.flags.has(Flag::no_queue) && waits(job))) ||
        !may_intervene(*planner.draft(job), planner.now()))
      continue;
    if (is_unfunded) {
      const auto denial = planner.draft(job)->funding->denial.value_or(Denial{});
      planner.intervene(job, {.action = JobAction::cancel,
                              .cause = Intervention::Cause::no_funds,
                              .subject = denial.message,
                              .rule = rule.origin});
      continue;
    }
    planner.intervene(job, {.action = JobAction::cancel,
                            .cause = Intervention::Cause::no_queue,
                            .rule = origin_of(Flag::no_queue, planner.config(), entry.policy->credentials)});
  }
}

}  // namespace lanai

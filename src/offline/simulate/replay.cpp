#include "offline/simulate/replay.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "config/config.hpp"
#include "offline/simulate/replay_power.hpp"
#include "sched/accounting/accountant.hpp"
#include "sched/pass.hpp"
#include "sched/policy/prediction.hpp"
#include "sched/policy/starts.hpp"

namespace lanai::simulate {
namespace {

constexpr std::int64_t passes_between_reports = 256;

// Given a job's first verdict, returns why the job can never start, or nullopt if it may start some time.
std::optional<DropReason> reason_never_to_start(const Verdict& verdict) {
  if (is<NeverFits, NoPartition>(verdict)) return DropReason::no_suitable_nodes;
  const auto* over = std::get_if<OverLimit>(&verdict);
  const bool beyond_limit = over != nullptr && over->level == LimitLevel::hard && over->wanted > over->limit;
  const auto* cap = std::get_if<OverShare>(&verdict);
  const bool beyond_cap = cap != nullptr && cap->with_job - cap->used > cap->cap;
  if (beyond_limit || beyond_cap || is<OverBound, SeveralParts>(verdict)) return DropReason::refused;
  return std::nullopt;
}

// The pass sees a pool as a single node, which jobs must be able to share, so NODEACCESSPOLICY is ignored there.
std::shared_ptr<const Config> config_for(const ReplayCluster& cluster, Config config) {
  if (cluster.kind == ReplayCluster::Kind::pool) config.nodes.access = {};
  return std::make_shared<const Config>(std::move(config));
}

// True if this configuration makes the pass read the SchedulerState's records of starts. If not, none are kept.
bool needs_start_records(const Config& config) {
  const auto has_flags = [](const auto& entry) { return !entry.second.flags.empty(); };
  return config.acts_on_bypasses() || config.backfill.policy.value == BackfillPolicy::preempt ||
         std::ranges::any_of(config.credentials.all(), has_flags);
}

// The latest time of a pass at which the longest possible job still ends before `end_of_time`.
constexpr Instant last_planned = end_of_time - forever;

// Acts as the resource manager for the pass. A job's "number" is its index in Trace::jobs, and its "index" is its
// position among the present jobs in `jobs_`.
class Replayer {
 public:
  Replayer(const Trace& trace, const ReplayCluster& cluster, const Config& config, Arrivals arrivals, Ranges ranges)
      : trace_{trace},
        cluster_{cluster},
        shared_config_{config_for(cluster, config)},
        config_{*shared_config_},
        arrivals_{arrivals},
        procs_{cluster.procs()},
        keeps_starts_{needs_start_records(config)},
        scheduler_{shared_config_},
        accountant_{config_},
        result_{.outcomes = std::vector<JobOutcome>(trace.jobs.size()), .dropped = trace.dropped} {
    for (const auto& request : trace.requests) requests_.push_back(cluster.translate(request));
    if (config.power.idle_time > Seconds{0} && cluster.kind != ReplayCluster::Kind::pool)
      power_.emplace(config_, state_);
    if (ranges == Ranges::learned) range_learner_.emplace();
  }

  Replay run(const Progress& progress) && {
    if (!trace_.jobs.empty()) now_ = trace_.jobs.front().submitted;
    while (arrived_ < trace_.jobs.size() || has_waiting()) {
      if (now_ > last_planned) throw Error{"the log's jobs would still be waiting after {}", format_day(last_planned)};
      end_jobs();
      const JobIndex first_new = jobs_.size();
      while (is_next_job_due()) admit_next_job();
      update_usage();
      const auto next_change = has_waiting() || power_ ? pass(first_new) : std::nullopt;
      if (progress && result_.passes % passes_between_reports == 1) progress(arrived_ - waiting_);
      advance(next_change);
    }
    std::erase_if(result_.outcomes, [](const JobOutcome& outcome) { return outcome.job == nullptr; });
    if (power_) result_.time_off = power_->time_off();
    if (range_learner_) result_.start_ranges = state_.wait_model ? state_.wait_model->counts : RangeCounts{};
    return std::move(result_);
  }

 private:
  using End = std::pair<Instant, std::size_t>;

  [[nodiscard]] bool has_waiting() const { return waiting_ > 0 || !suspended_since_.empty(); }

  void end_jobs() {
    for (; !ends_.empty() && ends_.begin()->first <= now_; ends_.erase(ends_.begin())) {
      const auto index =
          static_cast<JobIndex>(std::ranges::lower_bound(numbers_, ends_.begin()->second) - numbers_.begin());
      if (config_.acts_on_predictions()) learn_from(index);
      remove(index);
    }
  }

  // Adds a finished job to its user's run time history. The pass learns the log's run times in no other way.
  void learn_from(JobIndex index) {
    const auto& job = *jobs_[index];
    const auto number = numbers_[index];
    RuntimeHistories changes;
    learn({job.credentials.user,
           {traits_of(job), result_.outcomes[number].run},
           suggested_.extract(number).mapped(),
           now_},
          state_.runtime_histories, changes);
    state_.runtime_histories.apply(changes);
  }

  // Calls `function` with a Snapshot of the present jobs, which are moved in and back out to avoid a copy.
  auto with_snapshot(const auto& function) {
    Snapshot snapshot{cluster_.nodes, cluster_.queues, std::move(jobs_), {}, cluster_.managers};
    auto result = function(std::as_const(snapshot));
    jobs_ = std::move(snapshot).take_jobs();
    return result;
  }

  void update_usage() {
    if (!accountant_.is_needed()) return;
    state_.apply({.accounts = with_snapshot([&](const Snapshot& snapshot) {
                                return accountant_.update_usage(snapshot, state_, now_);
                              }).changes});
  }

  [[nodiscard]] bool is_next_job_due() const {
    if (arrived_ == trace_.jobs.size()) return false;
    if (arrivals_ == Arrivals::as_recorded) return trace_.jobs[arrived_].submitted <= now_;
    return (arrivals_ == Arrivals::by_jobs ? static_cast<Amount>(waiting_) : backlog_) < config_.simulation.depth;
  }

  // min(processors x walltime, SIMINITIALQUEUEDEPTH), in processor-seconds. The cap keeps the sum from overflowing.
  [[nodiscard]] Amount backlog_of(std::size_t number) const {
    const auto& job = trace_.jobs[number];
    return std::min(requests_[job.request].procs() * job.walltime.value_or(job.run).count(), config_.simulation.depth);
  }

  void admit_next_job() {
    const auto number = arrived_++;
    const auto& job = trace_.jobs[number];
    if (requests_[job.request].procs() > procs_) {
      result_.dropped.add_job(DropReason::too_wide, job.id);
      return;
    }
    jobs_.push_back(std::make_shared<const Job>(Job{.id = std::to_string(number),
                                                    .name = job.name,
                                                    .credentials = job.credentials,
                                                    .request = requests_[job.request],
                                                    .walltime = job.walltime,
                                                    .created = now_,
                                                    .submitted = now_}));
    numbers_.push_back(number);
    start_waiting(number);
    last_progress_ = now_;
  }

  // Runs one pass and carries out its plan. Returns the time at which another pass is needed even if no job ends or
  // arrives, or nullopt if there is no such time. The jobs from `first_new` on have just arrived.
  std::optional<Instant> pass(JobIndex first_new) {
    auto plan = with_snapshot([&](const Snapshot& snapshot) {
      auto made = power_ ? power_->schedule(scheduler_, snapshot, now_) : scheduler_.schedule(snapshot, state_, now_);
      if (range_learner_) {
        made.changes.wait_model = range_learner_->follow(snapshot, made, [&](JobIndex index, const StartRange& range) {
          result_.outcomes[numbers_[index]].start_range = range;
        });
      }
      state_.apply(made.changes);
      if (keeps_starts_ || !made.interventions.empty()) state_.apply(record_actions(snapshot, config_, made));
      return made;
    });
    ++result_.passes;
    for (const auto index : plan.starts)
      start(index, plan.decisions.edit_verdict<Starts>(index), plan.decisions[index]);
    std::map<JobIndex, std::optional<DropReason>, std::greater<>> leaving;
    for (const auto& [index, intervention] : plan.interventions) {
      if (intervention.action == JobAction::cancel)
        leaving[index] = is_waiting(jobs_[index]->state) ? std::optional{DropReason::refused} : std::nullopt;
      if (!is_waiting(jobs_[index]->state)) apply_action(index, intervention.action);
    }
    for (auto index = first_new; index < jobs_.size(); ++index) {
      if (const auto reason = reason_never_to_start(plan.decisions[index].verdict)) leaving[index] = reason;
    }
    for (const auto& [index, reason] : leaving) reason ? drop(index, *reason) : remove(index);
    if (!plan.starts.empty()) update_usage();
    if (plan.interventions.empty()) return next_change_after(plan, switch_power(plan));
    state_.apply(with_snapshot([&](const Snapshot& snapshot) { return reconcile(snapshot, config_, state_, now_); }));
    return now_;
  }

  // Standing reservations and fairshare windows recur for ever, and a job may fit in no period of theirs. So that the
  // replay ends, periods cause no more passes once no job has run or arrived for `idle_limit`.
  // Waking hosts for those reservations recurs likewise; `next_switch` is when power saving next needs a pass.
  [[nodiscard]] std::optional<Instant> next_change_after(const Plan& plan, std::optional<Instant> next_switch) const {
    const auto idle_limit = std::chrono::weeks{2} + (config_.fairshare.depth * config_.fairshare.interval);
    auto next = plan.next_change;
    if (ends_.empty() && now_ > last_progress_ + idle_limit) return next;
    for (const auto recurring : {plan.next_period, next_switch}) {
      if (recurring) next = std::min(*recurring, next.value_or(*recurring));
    }
    return next;
  }

  std::optional<Instant> switch_power(const Plan& plan) {
    if (!power_) return std::nullopt;
    return with_snapshot(
        [&, &power = *power_](const Snapshot& snapshot) { return power.decide(scheduler_, snapshot, plan); });
  }

  Job& edit(JobIndex index) {
    const auto job = std::make_shared<Job>(*jobs_[index]);
    jobs_[index] = job;
    return *job;
  }

  // If the pass scaled the walltime for the speed of the nodes, the run time is scaled by the same factor.
  void start(JobIndex index, Starts& starts, const Decision& decision) {
    const auto number = numbers_[index];
    auto& job = edit(index);
    job.state = JobState::running;
    job.started = last_progress_ = now_;
    job.allocation = std::move(starts.allocation);
    ++job.start_count;
    auto run = trace_.jobs[number].run;
    if (job.walltime && decision.walltime != job.walltime)
      run = scaled(run, std::chrono::duration<double>{*job.walltime} / decision.walltime);
    auto& outcome = result_.outcomes[number];
    outcome = {.job = &trace_.jobs[number],
               .submitted = job.submitted,
               .started = now_,
               .run = run,
               .procs = job.procs(),
               .backfilled = starts.backfilled,
               .gpus = job.request.total(resource::gpus, job.procs()),
               .granted = job.credentials,
               .start_range = outcome.start_range};
    outcome.granted.qos = decision.qos;
    outcome.granted.account = decision.account;
    ends_.emplace(outcome.end(), number);
    if (config_.acts_on_predictions())
      suggested_[number] = suggested_run(state_.runtime_histories, job.credentials.user, traits_of(job));
    stop_waiting(number);
  }

  // Cancels, suspends, resumes or requeues a started job. A checkpoint saves no work here, so it acts as a requeue.
  void apply_action(JobIndex index, JobAction action) {
    const auto number = numbers_[index];
    auto& outcome = result_.outcomes[number];
    auto& job = edit(index);
    ends_.erase({outcome.end(), number});
    if (action == JobAction::cancel) {
      outcome.run = now_ - outcome.started - outcome.suspended;
    } else if (action == JobAction::resume) {
      job.state = JobState::running;
      outcome.suspensions.push_back({suspended_since_.extract(number).mapped(), now_});
      outcome.suspended += outcome.suspensions.back().length();
      ends_.emplace(outcome.end(), number);
    } else if (action == JobAction::suspend) {
      job.state = JobState::suspended;
      suspended_since_.emplace(number, now_);
    } else {
      job.state = JobState::queued;
      job.started.reset();
      job.allocation.clear();
      start_waiting(number);
    }
    if (action != JobAction::cancel && action != JobAction::resume) ++result_.preemptions;
  }

  void drop(JobIndex index, DropReason reason) {
    result_.dropped.add_job(reason, trace_.jobs[numbers_[index]].id);
    result_.outcomes[numbers_[index]] = {};
    if (suspended_since_.erase(numbers_[index]) == 0) stop_waiting(numbers_[index]);
    remove(index);
  }

  void start_waiting(std::size_t number) {
    ++waiting_;
    backlog_ += backlog_of(number);
  }

  void stop_waiting(std::size_t number) {
    --waiting_;
    backlog_ -= backlog_of(number);
  }

  void remove(JobIndex index) {
    state_.jobs.insert({jobs_[index]->id, nullptr});
    jobs_.erase(jobs_.begin() + static_cast<std::ptrdiff_t>(index));
    numbers_.erase(numbers_.begin() + static_cast<std::ptrdiff_t>(index));
  }

  void advance(std::optional<Instant> next_change) {
    if (is_next_job_due()) return;
    auto next = next_change.value_or(Instant::max());
    if (!ends_.empty()) next = std::min(next, ends_.begin()->first);
    if (arrivals_ == Arrivals::as_recorded && arrived_ < trace_.jobs.size()) {
      next = std::min(next, trace_.jobs[arrived_].submitted);
    }
    if (next != Instant::max()) {
      now_ = next;
      return;
    }
    while (!jobs_.empty()) drop(jobs_.size() - 1, DropReason::never_started);
  }

  const Trace& trace_;
  const ReplayCluster& cluster_;
  std::shared_ptr<const Config> shared_config_;
  const Config& config_;
  Arrivals arrivals_;
  Amount procs_;
  std::vector<Request> requests_;
  bool keeps_starts_;
  Scheduler scheduler_;
  Accountant accountant_;
  SchedulerState state_;
  std::optional<ReplayPower> power_;
  std::optional<RangeLearner> range_learner_;
  Instant now_;
  Snapshot::Jobs jobs_;               // the present jobs: waiting, running or suspended
  std::vector<std::size_t> numbers_;  // the number of each job in `jobs_`; ascending
  std::set<End> ends_;                // the end time and number of each running job
  std::map<std::size_t, Instant> suspended_since_;
  std::map<std::size_t, Seconds> suggested_;  // by job number: the run time predicted at the job's start
  Instant last_progress_;                     // the last arrival or start
  std::size_t arrived_ = 0;
  std::size_t waiting_ = 0;
  Amount backlog_ = 0;  // the sum of backlog_of() over the waiting jobs
  Replay result_;
};

}  // namespace

Replay replay(const Trace& trace, const ReplayCluster& cluster, const Config& config, Arrivals arrivals, Ranges ranges,
              const Progress& progress) {
  return Replayer{trace, cluster, config, arrivals, ranges}.run(progress);
}

}  // namespace lanai::simulate

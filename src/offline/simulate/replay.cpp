#include "offline/simulate/replay.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "sched/accounting/accountant.hpp"
#include "sched/pass.hpp"
#include "sched/policy/prediction.hpp"
#include "sched/policy/starts.hpp"

namespace lanai::simulate {
namespace {

constexpr std::int64_t passes_between_reports = 256;

// Why a job that has just had its first verdict could never start, if so.
std::optional<Drop> hopeless(const Verdict& verdict) {
  if (is<NeverFits, NoPartition>(verdict)) return Drop::no_suitable_nodes;
  const auto* over = std::get_if<OverLimit>(&verdict);
  const bool beyond_limit = over != nullptr && over->level == LimitLevel::hard && over->wanted > over->limit;
  const auto* cap = std::get_if<OverShare>(&verdict);
  const bool beyond_cap = cap != nullptr && cap->with_job - cap->used > cap->cap;
  if (beyond_limit || beyond_cap || is<OverBound, SeveralParts>(verdict)) return Drop::refused;
  return std::nullopt;
}

// A pool is one node to the pass, but each of its processors is a job's own.
std::shared_ptr<const Config> suited_to(const ReplayCluster& testbed, Config config) {
  if (testbed.kind == ReplayCluster::Kind::pool) config.nodes.access = {};
  return std::make_shared<const Config>(std::move(config));
}

// Whether the pass will ever look at the SchedulerState's note of a start.
bool needs_start_records(const Config& config) {
  const auto has_flags = [](const auto& entry) { return !entry.second.flags.empty(); };
  return config.acts_on_bypasses() || config.backfill.policy.value == BackfillPolicy::preempt ||
         std::ranges::any_of(config.credentials.all(), has_flags);
}

// A pass must be able to plan the longest job before the end of time.
constexpr Instant last_planned = end_of_time - forever;

// Plays the resource manager. A job's number is its place in the Trace.
class Replayer {
 public:
  Replayer(const Trace& trace, const ReplayCluster& testbed, const Config& config, Arrivals arrivals)
      : trace_{trace},
        testbed_{testbed},
        shared_config_{suited_to(testbed, config)},
        config_{*shared_config_},
        arrivals_{arrivals},
        procs_{testbed.procs()},
        keeps_starts_{needs_start_records(config)},
        scheduler_{shared_config_},
        accountant_{config_},
        result_{.fates = std::vector<JobOutcome>(trace.jobs.size()), .dropped = trace.dropped} {
    for (const auto& request : trace.requests) requests_.push_back(testbed.translate(request));
  }

  Replay run(const Progress& progress) && {
    if (!trace_.jobs.empty()) now_ = trace_.jobs.front().submitted;
    while (arrived_ < trace_.jobs.size() || has_waiting()) {
      if (now_ > last_planned) throw Error{"the log's jobs would still be waiting after {}", format_day(last_planned)};
      end_jobs();
      const JobIndex first_new = jobs_.size();
      while (is_next_job_due()) admit_next_job();
      charge();
      const auto next_change = has_waiting() ? pass(first_new) : std::nullopt;
      if (progress && result_.passes % passes_between_reports == 1) progress(arrived_ - waiting_);
      advance(next_change);
    }
    std::erase_if(result_.fates, [](const JobOutcome& fate) { return fate.job == nullptr; });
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

  // This is the only way by which a run time of the log reaches the pass.
  void learn_from(JobIndex index) {
    const auto& job = *jobs_[index];
    const auto number = numbers_[index];
    RuntimeHistories changes;
    learn(
        {job.credentials.user, {traits_of(job), result_.fates[number].run}, suggested_.extract(number).mapped(), now_},
        state_.runtime_histories, changes);
    state_.runtime_histories.apply(changes);
  }

  auto with_snapshot(const auto& look) {
    Snapshot cluster{testbed_.nodes, testbed_.queues, std::move(jobs_), {}, testbed_.managers};
    auto seen = look(std::as_const(cluster));
    jobs_ = std::move(cluster).take_jobs();
    return seen;
  }

  void charge() {
    if (!accountant_.is_needed()) return;
    state_.apply({.accounts = with_snapshot([&](const Snapshot& cluster) {
                                return accountant_.update_usage(cluster, state_, now_);
                              }).changes});
  }

  [[nodiscard]] bool is_next_job_due() const {
    if (arrived_ == trace_.jobs.size()) return false;
    if (arrivals_ == Arrivals::as_recorded) return trace_.jobs[arrived_].submitted <= now_;
    return (arrivals_ == Arrivals::by_jobs ? static_cast<Amount>(waiting_) : backlog_) < config_.simulation.depth;
  }

  // Its proc-seconds, as far as they can matter to the depth of the queue.
  [[nodiscard]] Amount weight(std::size_t number) const {
    const auto& job = trace_.jobs[number];
    return std::min(requests_[job.request].procs() * job.walltime.value_or(job.run).count(), config_.simulation.depth);
  }

  void admit_next_job() {
    const auto number = arrived_++;
    const auto& job = trace_.jobs[number];
    if (requests_[job.request].procs() > procs_) {
      result_.dropped.add_job(Drop::too_wide, job.id);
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

  // Returns when another pass is called for, even if no job ends or arrives.
  std::optional<Instant> pass(JobIndex first_new) {
    auto plan = with_snapshot([&](const Snapshot& cluster) {
      auto made = scheduler_.schedule(cluster, state_, now_);
      state_.apply(made.changes);
      if (keeps_starts_ || !made.interventions.empty()) state_.apply(record_actions(cluster, config_, made));
      return made;
    });
    ++result_.passes;
    for (const auto index : plan.starts) start(index, plan.decisions[index]);
    std::map<JobIndex, std::optional<Drop>, std::greater<>> leaving;
    for (const auto& [index, intervention] : plan.interventions) {
      if (intervention.act == JobAction::cancel)
        leaving[index] = is_waiting(jobs_[index]->state) ? std::optional{Drop::refused} : std::nullopt;
      if (!is_waiting(jobs_[index]->state)) intervene(index, intervention.act);
    }
    for (auto index = first_new; index < jobs_.size(); ++index) {
      if (const auto reason = hopeless(plan.decisions[index].verdict)) leaving[index] = reason;
    }
    for (const auto& [index, reason] : leaving) reason ? drop(index, *reason) : remove(index);
    if (!plan.starts.empty()) charge();
    if (plan.interventions.empty()) return next_change_after(plan);
    state_.apply(with_snapshot([&](const Snapshot& cluster) { return settle(cluster, config_, state_, now_); }));
    return now_;
  }

  // A job may wait in vain for a period that suits it, so periods stop counting once nothing has happened for long.
  [[nodiscard]] std::optional<Instant> next_change_after(const Plan& plan) const {
    const auto patience = std::chrono::weeks{2} + (config_.fairshare.depth * config_.fairshare.interval);
    if (!plan.next_period || (ends_.empty() && now_ > last_progress_ + patience)) return plan.next_change;
    return std::min(*plan.next_period, plan.next_change.value_or(*plan.next_period));
  }

  Job& edit(JobIndex index) {
    const auto job = std::make_shared<Job>(*jobs_[index]);
    jobs_[index] = job;
    return *job;
  }

  // On faster nodes, a run is shorter by as much as its walltime is.
  void start(JobIndex index, Decision& decision) {
    const auto number = numbers_[index];
    auto& starts = std::get<Starts>(decision.verdict);
    auto& job = edit(index);
    job.state = JobState::running;
    job.started = last_progress_ = now_;
    job.allocation = std::move(starts.allocation);
    ++job.start_count;
    auto run = trace_.jobs[number].run;
    if (job.walltime && decision.walltime != job.walltime)
      run = scaled(run, std::chrono::duration<double>{*job.walltime} / decision.walltime);
    result_.fates[number] = {&trace_.jobs[number], job.submitted, now_, run, {}, job.procs(), starts.backfilled};
    ends_.emplace(result_.fates[number].end(), number);
    if (config_.acts_on_predictions())
      suggested_[number] = suggested_run(state_.runtime_histories.of(job.credentials.user).get(), traits_of(job));
    stop_waiting(number);
  }

  // A checkpoint saves nothing here, and so is a requeueing.
  void intervene(JobIndex index, JobAction act) {
    const auto number = numbers_[index];
    auto& fate = result_.fates[number];
    auto& job = edit(index);
    ends_.erase({fate.end(), number});
    if (act == JobAction::cancel) {
      fate.run = now_ - fate.started - fate.suspended;
    } else if (act == JobAction::resume) {
      job.state = JobState::running;
      fate.suspended += now_ - suspended_since_.extract(number).mapped();
      ends_.emplace(fate.end(), number);
    } else if (act == JobAction::suspend) {
      job.state = JobState::suspended;
      suspended_since_.emplace(number, now_);
    } else {
      job.state = JobState::queued;
      job.started.reset();
      job.allocation.clear();
      start_waiting(number);
    }
    if (act != JobAction::cancel && act != JobAction::resume) ++result_.preemptions;
  }

  void drop(JobIndex index, Drop reason) {
    result_.dropped.add_job(reason, trace_.jobs[numbers_[index]].id);
    result_.fates[numbers_[index]] = {};
    if (suspended_since_.erase(numbers_[index]) == 0) stop_waiting(numbers_[index]);
    remove(index);
  }

  void start_waiting(std::size_t number) {
    ++waiting_;
    backlog_ += weight(number);
  }

  void stop_waiting(std::size_t number) {
    --waiting_;
    backlog_ -= weight(number);
  }

  void remove(JobIndex index) {
    state_.jobs.erase(jobs_[index]->id);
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
    while (!jobs_.empty()) drop(jobs_.size() - 1, Drop::never_started);
  }

  const Trace& trace_;
  const ReplayCluster& testbed_;
  std::shared_ptr<const Config> shared_config_;
  const Config& config_;
  Arrivals arrivals_;
  Amount procs_;
  std::vector<Request> requests_;
  bool keeps_starts_;
  Scheduler scheduler_;
  Accountant accountant_;
  SchedulerState state_;
  Instant now_;
  Snapshot::Jobs jobs_;               // waiting and running
  std::vector<std::size_t> numbers_;  // of those, rising
  std::set<End> ends_;
  std::map<std::size_t, Instant> suspended_since_;
  std::map<std::size_t, Seconds> suggested_;  // of those that run, when they started
  Instant last_progress_;
  std::size_t arrived_ = 0;
  std::size_t waiting_ = 0;
  Amount backlog_ = 0;
  Replay result_;
};

}  // namespace

Replay replay(const Trace& trace, const ReplayCluster& testbed, const Config& config, Arrivals arrivals,
              const Progress& progress) {
  return Replayer{trace, testbed, config, arrivals}.run(progress);
}

}  // namespace lanai::simulate

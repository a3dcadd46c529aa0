#include "simulate/replay.hpp"

#include <algorithm>
#include <queue>
#include <utility>

#include "planner/pass.hpp"

namespace lanai::simulate {
namespace {

constexpr std::int64_t passes_between_reports = 256;

// Why a job that has just had its first verdict could never start, if so.
std::optional<Drop> hopeless(const Verdict& verdict) {
  if (is<NeverFits, NeedsReservation>(verdict)) return Drop::no_suitable_nodes;
  const auto* over = std::get_if<OverLimit>(&verdict);
  const bool beyond_limit = over != nullptr && over->level == LimitLevel::hard && over->wanted > over->limit;
  if (beyond_limit || is<OverBound, SeveralParts>(verdict)) return Drop::refused;
  return std::nullopt;
}

// A pool is one node to the pass, but each of its processors is a job's own.
std::shared_ptr<const Config> suited_to(const Testbed& testbed, Config config) {
  if (testbed.kind == Testbed::Kind::pool) config.single_job_nodes = {};
  return std::make_shared<const Config>(std::move(config));
}

// Plays the resource manager. A job's number is its place in the Trace.
class Replayer {
 public:
  Replayer(const Trace& trace, const Testbed& testbed, const Config& config, Arrivals arrivals)
      : trace_{trace},
        testbed_{testbed},
        config_{config},
        arrivals_{arrivals},
        procs_{testbed.procs()},
        scheduler_{suited_to(testbed, config)},
        result_{.fates = std::vector<Fate>(trace.jobs.size()), .dropped = trace.dropped} {
    for (const auto& request : trace.requests) requests_.push_back(testbed.translate(request));
  }

  Replay run(const Progress& progress) && {
    if (!trace_.jobs.empty()) now_ = trace_.jobs.front().submitted;
    while (arrived_ < trace_.jobs.size() || waiting_ > 0) {
      end_jobs();
      const JobIndex first_new = jobs_.size();
      while (is_next_job_due()) admit_next_job();
      const auto next_change = waiting_ > 0 ? pass(first_new) : std::nullopt;
      if (progress && result_.passes % passes_between_reports == 1) progress(arrived_ - waiting_);
      advance(next_change);
    }
    std::erase_if(result_.fates, [](const Fate& fate) { return fate.job == nullptr; });
    return std::move(result_);
  }

 private:
  using End = std::pair<Instant, std::size_t>;

  void end_jobs() {
    for (; !ends_.empty() && ends_.top().first <= now_; ends_.pop()) {
      remove(static_cast<JobIndex>(std::ranges::lower_bound(numbers_, ends_.top().second) - numbers_.begin()));
    }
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
                                                    .credentials = job.credentials,
                                                    .request = requests_[job.request],
                                                    .walltime = job.walltime,
                                                    .created = now_,
                                                    .submitted = now_}));
    numbers_.push_back(number);
    ++waiting_;
    backlog_ += weight(number);
  }

  // Returns when another pass is called for, even if no job ends or arrives.
  std::optional<Instant> pass(JobIndex first_new) {
    Snapshot cluster{testbed_.nodes, testbed_.queues, std::move(jobs_)};
    auto plan = scheduler_.schedule(cluster, ledger_, now_);
    jobs_ = std::move(cluster).take_jobs();
    ++result_.passes;
    ledger_.apply(plan.changes);
    for (const auto index : plan.starts) start(index, std::get<Starts>(std::move(plan.decisions[index].verdict)));
    for (auto index = jobs_.size(); index-- > first_new;) {
      if (const auto reason = hopeless(plan.decisions[index].verdict)) drop(index, *reason);
    }
    // The daemon looks again a second after it has started jobs, which matters only if it left some untried.
    if (!plan.starts.empty() && config_.backfill.depth.value > 0) return now_ + Seconds{1};
    return plan.next_change;
  }

  void start(JobIndex index, Starts starts) {
    const auto number = numbers_[index];
    auto job = std::make_shared<Job>(*jobs_[index]);
    job->state = JobState::running;
    job->started = now_;
    job->allocation = std::move(starts.allocation);
    result_.fates[number] = {&trace_.jobs[number], job->submitted, now_, job->procs(), starts.backfilled};
    ends_.emplace(result_.fates[number].end(), number);
    jobs_[index] = std::move(job);
    stop_waiting(number);
  }

  void drop(JobIndex index, Drop reason) {
    result_.dropped.add_job(reason, trace_.jobs[numbers_[index]].id);
    stop_waiting(numbers_[index]);
    remove(index);
  }

  void stop_waiting(std::size_t number) {
    --waiting_;
    backlog_ -= weight(number);
  }

  void remove(JobIndex index) {
    ledger_.jobs.erase(jobs_[index]->id);
    jobs_.erase(jobs_.begin() + static_cast<std::ptrdiff_t>(index));
    numbers_.erase(numbers_.begin() + static_cast<std::ptrdiff_t>(index));
  }

  void advance(std::optional<Instant> next_change) {
    if (is_next_job_due()) return;
    auto next = next_change.value_or(Instant::max());
    if (!ends_.empty()) next = std::min(next, ends_.top().first);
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
  const Testbed& testbed_;
  const Config& config_;
  Arrivals arrivals_;
  Amount procs_;
  std::vector<Request> requests_;
  Scheduler scheduler_;
  Ledger ledger_;
  Instant now_;
  Snapshot::Jobs jobs_;               // waiting and running
  std::vector<std::size_t> numbers_;  // of those, rising
  std::priority_queue<End, std::vector<End>, std::greater<>> ends_;
  std::size_t arrived_ = 0;
  std::size_t waiting_ = 0;
  Amount backlog_ = 0;
  Replay result_;
};

}  // namespace

Replay replay(const Trace& trace, const Testbed& testbed, const Config& config, Arrivals arrivals,
              const Progress& progress) {
  return Replayer{trace, testbed, config, arrivals}.run(progress);
}

}  // namespace lanai::simulate

#include "sim/simulated_cluster.hpp"

#include <algorithm>
#include <utility>

#include "base/prefetch.hpp"

namespace lanai::sim {
namespace {

constexpr std::chrono::minutes finished_jobs_kept{5};

constexpr std::int64_t killed_by_signal = 271;

}  // namespace

void SimulatedCluster::change(JobIndex index, const auto& edit) {
  auto copy = *jobs_[index];
  edit(copy);
  jobs_[index] = std::make_shared<const Job>(std::move(copy));
  due_[index] = Instant::min();
}

std::shared_ptr<const NodeList> without_transient_states(const NodeList& dumped) {
  std::vector<Node> nodes{dumped.begin(), dumped.end()};
  for (auto& node : nodes) {
    node.unaccounted_procs = 0;
    node.unaccounted = {};
    if (node.state == NodeState::overloaded) node.state = NodeState::up;
  }
  return std::make_shared<const NodeList>(std::move(nodes));
}

SimulatedCluster::SimulatedCluster(const Snapshot& initial, Clock clock, RunTime run_time)
    : clock_{std::move(clock)},
      run_time_{std::move(run_time)},
      nodes_{without_transient_states(initial.nodes())},
      queues_{initial.queues()},
      managers_{initial.managers()},
      jobs_{initial.jobs()} {
  index_jobs();
}

void SimulatedCluster::submit(Job job) {
  by_id_.emplace(job.id, jobs_.size());
  jobs_.push_back(std::make_shared<const Job>(std::move(job)));
  due_.push_back(Instant::min());
}

PollResult SimulatedCluster::read(bool /*refresh_nodes*/) {
  const auto now = clock_();
  if (now < std::exchange(last_read_, now)) std::ranges::fill(due_, Instant::min());
  const auto is_forgotten = [&](const auto& job) {
    return job->state == JobState::finished && now > end_of(*job) + finished_jobs_kept;
  };
  for (JobIndex index = 0; index < jobs_.size(); ++index) {
    if (now < due_[index] || !is_forgotten(jobs_[index])) continue;
    std::erase_if(jobs_, is_forgotten);
    index_jobs();
    break;
  }
  Snapshot::Jobs arrived;
  arrived.reserve(jobs_.size());
  for (JobIndex index = 0; index < jobs_.size(); ++index) {
    if (index + (4 * prefetch_distance) < jobs_.size()) prefetch(jobs_[index + (4 * prefetch_distance)]->id);
    if (now >= due_[index]) {
      if (jobs_[index]->submitted > now && is_waiting(jobs_[index]->state)) continue;
      advance(index, now);
    }
    arrived.push_back(jobs_[index]);
  }
  return {std::make_shared<const Snapshot>(nodes_, queues_, std::move(arrived), std::vector<NodeLoad>{}, managers_)};
}

void SimulatedCluster::advance(JobIndex index, Instant now) {
  if (const auto state = next_state(*jobs_[index], now)) {
    change(index, [&](Job& next) {
      if (state == JobState::finished) next.ended = std::min(end_of(next), now);
      next.state = *state;
      next.manager_holds = {};
      next.dependencies.clear();
      next.allocation.clear();
      if (state == JobState::finished) next.exit_status = 0;
    });
    resumed_ends_.erase(jobs_[index]->id);
  }
  due_[index] = steady_until(*jobs_[index]);
}

// A RunTime may give another answer each time, and a dependency is met by another job.
Instant SimulatedCluster::steady_until(const Job& job) const {
  if (job.state == JobState::queued) return Instant::max();
  return is_waiting(job.state) || run_time_ ? Instant::min() : end_of(job);
}

Instant SimulatedCluster::end_of(const Job& job) const {
  if (job.ended) return *job.ended;
  if (remaining_run_time_.contains(job.id)) return end_of_time;
  const auto resumed = resumed_ends_.find(job.id);
  if (resumed != resumed_ends_.end()) return resumed->second;
  return job.started.value_or(job.submitted) + (run_time_ ? run_time_(job) : job.walltime.value_or(unlimited_walltime));
}

Instant SimulatedCluster::next_event(Instant now) const {
  auto next = end_of_time;
  for (const auto& job : jobs_) {
    if (holds_nodes(job->state)) next = std::min(next, end_of(*job));
    if (job->state == JobState::timed) next = std::min(next, job->earliest_start.value_or(next));
  }
  return std::max(next, now + Seconds{1});
}

std::optional<JobState> SimulatedCluster::next_state(const Job& job, Instant now) const {
  if (job.state == JobState::exiting) return JobState::finished;
  if (holds_nodes(job.state) && now >= end_of(job)) return JobState::finished;
  if (job.state == JobState::timed && now >= job.earliest_start) return JobState::queued;
  const bool only_depends = job.state == JobState::held && !job.dependencies.empty() && !job.manager_holds.user &&
                            !job.manager_holds.operators;
  if (only_depends && std::ranges::all_of(job.dependencies, [&](const auto& each) { return is_met(each); })) {
    return JobState::queued;
  }
  return std::nullopt;
}

// Every simulated job succeeds, so an afternotok dependency is never met.
bool SimulatedCluster::is_met(const Dependency& dependency) const {
  if (dependency.kind.starts_with("afternotok")) return false;
  const auto other = find(dependency.job);
  if (!other) return true;
  return dependency.met_by_start ? !is_waiting(jobs_[*other]->state) : jobs_[*other]->state == JobState::finished;
}

std::optional<Refusal> SimulatedCluster::start(const Job& job, const Allocation& allocation) {
  const auto found = find(job.id);
  if (!found || jobs_[*found]->state != JobState::queued) {
    return Refusal{Refusal::Blame::race, "the job is not queued"};
  }
  change(*found, [&](Job& next) {
    next.state = JobState::running;
    next.started = clock_();
    next.allocation = allocation;
    if (std::exchange(next.min_walltime, std::nullopt)) next.walltime = job.walltime;
    ++next.start_count;
  });
  return std::nullopt;
}

// A simulated checkpoint saves nothing, so it is the same as a requeue.
std::optional<Refusal> SimulatedCluster::act(const Job& job, JobAction action, std::string_view why) {
  const auto found = find(job.id);
  const auto state = found ? jobs_[*found]->state : JobState::finished;
  if (action == JobAction::cancel ? state == JobState::finished
                                  : state != (action == JobAction::resume ? JobState::suspended : JobState::running)) {
    return Refusal{Refusal::Blame::race, "the job is not in a state for that"};
  }
  if (action == JobAction::requeue && !job.rerunnable && !job.request.flags.has(Flag::restartable))
    return Refusal{Refusal::Blame::server, "the job is not rerunnable"};
  const auto now = clock_();
  const auto left = remaining_run_time_.contains(job.id) ? remaining_run_time_.extract(job.id).mapped()
                                                         : end_of(*jobs_[found.value_or(0)]) - now;
  resumed_ends_.erase(job.id);
  change(found.value_or(0), [&](Job& next) {
    if (action == JobAction::suspend) {
      next.state = JobState::suspended;
      remaining_run_time_.emplace(job.id, left);
    } else if (action == JobAction::resume) {
      next.state = JobState::running;
      resumed_ends_.emplace(job.id, now + left);
    } else if (action == JobAction::cancel) {
      next.state = JobState::finished;
      next.allocation.clear();
      next.ended = now;
      next.exit_status = killed_by_signal;
      next.comment = why;
    } else {
      next.state = JobState::queued;
      next.allocation.clear();
      next.started.reset();
      next.used = {};
    }
  });
  return std::nullopt;
}

std::optional<Refusal> SimulatedCluster::comment(const Job& job, std::string_view text) {
  const auto found = find(job.id);
  if (!found) return Refusal{Refusal::Blame::race, "the job is unknown"};
  change(*found, [&](Job& next) { next.comment = text; });
  return std::nullopt;
}

std::optional<JobIndex> SimulatedCluster::find(const std::string& id) const {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? std::optional{found->second} : std::nullopt;
}

void SimulatedCluster::index_jobs() {
  due_.assign(jobs_.size(), Instant::min());
  by_id_.clear();
  for (JobIndex index = 0; index < jobs_.size(); ++index) by_id_.emplace(jobs_[index]->id, index);
}

}  // namespace lanai::sim

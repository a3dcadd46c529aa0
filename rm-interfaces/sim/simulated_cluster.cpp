#include "sim/simulated_cluster.hpp"

#include <algorithm>

namespace lanai::sim {
namespace {

constexpr std::chrono::minutes finished_jobs_kept{5};

Instant end_of(const Job& job) {
  return job.started.value_or(job.submitted) + job.walltime.value_or(unlimited_walltime);
}

void change(std::shared_ptr<const Job>& job, const auto& edit) {
  auto copy = *job;
  edit(copy);
  job = std::make_shared<const Job>(std::move(copy));
}

}  // namespace

std::shared_ptr<const NodeList> without_passing_states(const NodeList& dumped) {
  std::vector<Node> nodes{dumped.begin(), dumped.end()};
  for (auto& node : nodes) {
    node.unaccounted_procs = 0;
    if (node.state == NodeState::overloaded) node.state = NodeState::up;
  }
  return std::make_shared<const NodeList>(std::move(nodes));
}

SimulatedCluster::SimulatedCluster(const Snapshot& initial, Clock clock)
    : clock_{std::move(clock)},
      nodes_{without_passing_states(initial.nodes())},
      queues_{initial.queues()},
      jobs_{initial.jobs()} {}

Reading SimulatedCluster::read(bool /*nodes_too*/) {
  const auto now = clock_();
  std::erase_if(jobs_, [&](const auto& job) {
    return job->state == JobState::finished && now > end_of(*job) + finished_jobs_kept;
  });
  Snapshot::Jobs arrived;
  for (auto& job : jobs_) {
    if (job->submitted > now && is_waiting(job->state)) continue;
    if (const auto state = next_state(*job, now)) {
      change(job, [&](Job& next) {
        next.state = *state;
        next.manager_holds = {};
        next.dependencies.clear();
        next.allocation.clear();
        if (state == JobState::finished) next.exit_status = 0;
      });
    }
    arrived.push_back(job);
  }
  return {std::make_shared<const Snapshot>(nodes_, queues_, std::move(arrived))};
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

// Every job succeeds here.
bool SimulatedCluster::is_met(const Dependency& dependency) const {
  if (dependency.kind.starts_with("afternotok")) return false;
  const auto other = std::ranges::find_if(jobs_, [&](const auto& job) { return job->id == dependency.job; });
  if (other == jobs_.end()) return true;
  return dependency.met_by_start ? !is_waiting((*other)->state) : (*other)->state == JobState::finished;
}

std::optional<Refusal> SimulatedCluster::start(const Job& job, const Allocation& allocation) {
  auto* found = find(job.id);
  if (found == nullptr || (*found)->state != JobState::queued) {
    return Refusal{Refusal::Blame::race, "the job is not queued"};
  }
  change(*found, [&](Job& next) {
    next.state = JobState::running;
    next.started = clock_();
    next.allocation = allocation;
    ++next.start_count;
  });
  return std::nullopt;
}

std::optional<Refusal> SimulatedCluster::comment(const Job& job, std::string_view text) {
  auto* found = find(job.id);
  if (found == nullptr) return Refusal{Refusal::Blame::race, "the job is unknown"};
  change(*found, [&](Job& next) { next.comment = text; });
  return std::nullopt;
}

std::shared_ptr<const Job>* SimulatedCluster::find(std::string_view id) {
  const auto found = std::ranges::find_if(jobs_, [&](const auto& job) { return job->id == id; });
  return found != jobs_.end() ? &*found : nullptr;
}

}  // namespace lanai::sim

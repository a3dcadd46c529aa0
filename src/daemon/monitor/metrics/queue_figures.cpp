#include "daemon/monitor/metrics/queue_figures.hpp"

#include <unordered_map>
#include <unordered_set>

namespace lanai {
namespace {

constexpr std::chrono::days sick_wait{3};

bool awaits_others(const View& view, JobIndex index) {
  const auto& job = view.job(index);
  return !job.dependencies.empty() && (job.state == JobState::held || is<AwaitsJob>(view.decision(index).verdict));
}

// Whether a job that has finished did so in a way that the dependency rules out.
bool disappoints(const Job& finished, const Dependency& dependency) {
  if (!finished.exit_status) return false;
  return dependency.kind == (finished.exit_status == 0 ? "afternotok" : "afterok");
}

using RejectReasons = std::unordered_map<JobIndex, std::int64_t>;
using Dependants = std::unordered_multimap<JobIndex, JobIndex>;

// Returns how many jobs have no obstacle once those that have none are out of the way of the others.
std::int64_t count_cleared(RejectReasons obstacles, const Dependants& dependants) {
  std::vector<JobIndex> cleared;
  for (const auto& [index, count] : obstacles) {
    if (count == 0) cleared.push_back(index);
  }
  for (std::size_t next = 0; next < cleared.size(); ++next) {
    for (auto [entry, end] = dependants.equal_range(cleared[next]); entry != end; ++entry) {
      if (--obstacles[entry->second] == 0) cleared.push_back(entry->second);
    }
  }
  return std::ssize(cleared);
}

}  // namespace

// Those that can start are taken away one by one, as in a topological sort. What is left waits for a job that has gone
// or ended the wrong way, or is in a circle, or waits for one of those.
std::int64_t count_hopeless(const View& view) {
  const auto& cluster = view.cluster();
  std::unordered_set<std::string_view> arrays;
  RejectReasons obstacles;
  for (JobIndex index = 0; index < cluster.jobs().size(); ++index) {
    const std::string_view id = view.job(index).id;
    if (const auto bracket = id.find('['); bracket != std::string_view::npos) arrays.insert(id.substr(0, bracket));
    if (awaits_others(view, index)) obstacles.emplace(index, 0);
  }
  Dependants dependants;
  for (auto& [index, count] : obstacles) {
    const auto& job = view.job(index);
    bool has_one_left = job.state != JobState::held || job.manager_holds.user || job.manager_holds.operators;
    for (const auto& dependency : job.dependencies) {
      const auto other = cluster.find_job(dependency.job);
      has_one_left = has_one_left || other || arrays.contains(cut(dependency.job, "[.").first);
      if (!other) continue;
      if (obstacles.contains(*other)) dependants.emplace(*other, index);
      const auto& awaited = view.job(*other);
      count += obstacles.contains(*other) || (awaited.state == JobState::finished && disappoints(awaited, dependency))
                   ? 1
                   : 0;
    }
    count += has_one_left ? 0 : 1;
  }
  return std::ssize(obstacles) - count_cleared(obstacles, dependants);
}

ClassFigures::Sum ClassFigures::sum(Standing first, Standing last) const {
  Sum total;
  for (auto state = static_cast<std::size_t>(first); state <= static_cast<std::size_t>(last); ++state) {
    total.jobs += by_state.at(state).jobs;
    total.slots += by_state.at(state).slots;
  }
  return total;
}

QueueFigures::QueueFigures(const View& view, Instant now) {
  for (const auto& queue : view.cluster().queues()) classes[queue.name];
  for (JobIndex index = 0; index < view.cluster().jobs().size(); ++index) {
    const auto& job = view.job(index);
    const auto standing = standing_of(view, index);
    if (standing == Standing::finished) continue;
    const auto waited = now - job.submitted;
    if (list_of(standing) != List::active && job.state != JobState::array_parent && waited > sick_wait) ++long_waiting;
    for (auto* figures : {&all, &classes[job.credentials.queue]}) {
      auto& sum = figures->by_state.at(static_cast<std::size_t>(standing));
      ++sum.jobs;
      sum.slots += job.procs();
      if (list_of(standing) != List::idle) continue;
      figures->backlog += static_cast<double>(job.procs()) * static_cast<double>(view.decision(index).walltime.count());
      figures->longest_wait = std::max(figures->longest_wait, waited);
    }
  }
}

}  // namespace lanai

#include "sched/policy/class_choice.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/config.hpp"
#include "sched/policy/effective_policy.hpp"
#include "sched/policy/inventory.hpp"

namespace lanai {
namespace {

bool mentions_classes(const Config& config) {
  return std::ranges::any_of(config.in_force, [](const Setting& line) {
    return upper(line.name + line.attribute + line.qualifier).find("CLASS") != std::string::npos;
  });
}

// 0 if the job is within all the queue's limits, 1 if over a soft limit, 2 if over a hard one, 3 if over a per-job one.
int rank_of(const Job& job, Name queue, EffectivePolicies& policies) {
  auto credentials = credentials_of(job);
  credentials.queue = queue;
  const auto& policy = policies.of(credentials);
  const Demand demand{&job.request, job.request.procs(), policy.walltime_of(job)};
  if (policies.usage.check(policy.limits.bounds, demand)) return 3;
  if (policies.usage.check(policy.limits.running, demand, LimitLevel::hard)) return 2;
  return policies.usage.check(policy.limits.running, demand, LimitLevel::soft) ? 1 : 0;
}

}  // namespace

std::shared_ptr<const Snapshot> with_chosen_classes(std::shared_ptr<const Snapshot> cluster, const Config& config,
                                                    Instant now) {
  const auto has_choice = [](const auto& job) { return !job->request.constraints->queues.empty(); };
  if (!mentions_classes(config) || std::ranges::none_of(cluster->jobs(), has_choice)) return cluster;

  const Inventory inventory{*cluster, config};
  EffectivePolicies policies{*cluster, config, inventory};
  for (const auto& job : cluster->jobs()) {
    if (!holds_procs(job->state)) continue;
    const auto& policy = policies.of(*job);
    const auto left = std::max(job->started.value_or(now) + policy.walltime_of(*job) - now, Seconds{0});
    policies.usage.charge(policy.limits.running, {&job->request, job->procs(), left});
  }

  auto jobs = cluster->jobs();
  for (auto& job : jobs) {
    if (!has_choice(job)) continue;
    const auto& best = *std::ranges::min_element(job->request.constraints->queues, {}, [&](const QueueChoice& each) {
      return rank_of(*job, each.queue, policies);
    });
    auto placed = *job;
    placed.credentials.queue = best.queue;
    placed.request.constraints.edit().hosts = best.hosts;
    job = std::make_shared<const Job>(std::move(placed));
  }
  return cluster->with_jobs(std::move(jobs));
}

}  // namespace lanai

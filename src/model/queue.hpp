// A queue (Maui's class) as its resource manager reports it, with the limits that are set on it there. A limit of
// nullopt means no limit.
#pragma once

#include <optional>
#include <vector>

#include "base/record.hpp"
#include "base/time.hpp"
#include "model/config_location.hpp"
#include "model/credentials.hpp"
#include "model/resources.hpp"

namespace lanai {

struct Queue {
  Name name;
  bool started = true;                      // false: the queue's jobs may not be started
  std::int64_t priority = 0;                // the class's priority, unless its CLASSCFG sets one
  std::optional<Sourced<Amount>> max_jobs;  // running at once
  std::optional<Sourced<Amount>> max_jobs_per_user;
  std::optional<Sourced<Amount>> max_nodes_per_job;
  std::optional<Sourced<Amount>> max_procs_per_job;
  std::vector<Name> features;  // required of every node that its jobs use
  std::vector<Name> hosts;     // the nodes that serve it; empty for all
  Name manager;                // the tag of its resource manager; see ManagerConfig::tag

  LANAI_FIELDS(name, started, priority, max_jobs, max_jobs_per_user, max_nodes_per_job, max_procs_per_job, features,
               hosts, manager)

  friend bool operator==(const Queue&, const Queue&) = default;
};

// The first queue of that name, or null.
inline const Queue* find_queue(const std::vector<Queue>& queues, Name name) {
  const auto queue = std::ranges::find(queues, name, &Queue::name);
  return queue != queues.end() ? &*queue : nullptr;
}

// The job's queue in the job's own resource manager, or null.
inline const Queue* queue_of(const std::vector<Queue>& queues, const Credentials& job) {
  const auto queue = std::ranges::find_if(
      queues, [&](const Queue& each) { return each.name == job.queue && each.manager == job.manager; });
  return queue != queues.end() ? &*queue : nullptr;
}

}  // namespace lanai

// A queue (Maui's class) as its resource manager reports it.
#pragma once

#include <optional>
#include <vector>

#include "base/time.hpp"
#include "model/config_location.hpp"
#include "model/credentials.hpp"
#include "model/resources.hpp"

namespace lanai {

struct Queue {
  Name name;
  bool started = true;
  std::int64_t priority = 0;
  std::optional<Sourced<Amount>> max_jobs;
  std::optional<Sourced<Amount>> max_jobs_per_user;
  std::optional<Sourced<Amount>> max_nodes_per_job;
  std::optional<Sourced<Amount>> max_procs_per_job;
  std::vector<Name> features;  // required of every node that its jobs use
  std::vector<Name> hosts;     // the nodes that serve it; empty for all
  Name manager;                // its tag

  friend bool operator==(const Queue&, const Queue&) = default;
};

// Null if there is none of that name.
inline const Queue* find_queue(const std::vector<Queue>& queues, Name name) {
  const auto queue = std::ranges::find(queues, name, &Queue::name);
  return queue != queues.end() ? &*queue : nullptr;
}

// Null if the job's own manager has none of that name.
inline const Queue* queue_of(const std::vector<Queue>& queues, const Credentials& job) {
  const auto queue = std::ranges::find_if(
      queues, [&](const Queue& each) { return each.name == job.queue && each.manager == job.manager; });
  return queue != queues.end() ? &*queue : nullptr;
}

}  // namespace lanai

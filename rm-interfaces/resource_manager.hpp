// What the daemon needs of a resource manager. One thread makes all calls, and every call has a deadline.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/intervention.hpp"
#include "model/refusal.hpp"
#include "model/snapshot.hpp"

namespace lanai {

struct Reading {
  std::shared_ptr<const Snapshot> cluster;
  std::vector<std::string> warnings;  // about how the manager is set up
  std::vector<Job> ended;             // where they were asked for
};

class ResourceManager {
 public:
  ResourceManager() = default;
  ResourceManager(const ResourceManager&) = delete;
  ResourceManager& operator=(const ResourceManager&) = delete;
  virtual ~ResourceManager() = default;

  // Every job and queue, as of now. Without `nodes_too`, an earlier read of the nodes may be reused. Throws Error.
  virtual Reading read(bool nodes_too) = 0;
  // Adds the jobs that the manager's own log shows to have ended since then. Where it cannot, it adds a warning.
  virtual void recall_ended(Instant since, Reading& reading) = 0;

  // These return the manager's refusal, if it refuses. They throw Error when it is unknown whether they took effect.
  virtual std::optional<Refusal> start(const Job& job, const Allocation& allocation) = 0;
  // `why` is for the job's owner.
  virtual std::optional<Refusal> act(const Job& job, Act act, std::string_view why) = 0;
  virtual std::optional<Refusal> comment(const Job& job, std::string_view text) = 0;
};

}  // namespace lanai

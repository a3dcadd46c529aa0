// The embedded resource manager: a cluster that starts from a dump, in which every job runs for its walltime.
#pragma once

#include <functional>
#include <unordered_map>

#include "common/resource_manager.hpp"

namespace lanai::sim {

// "Overloaded", loads and slots of unknown jobs were true of the moment of the dump, and nothing here would ever end
// them.
std::shared_ptr<const NodeList> without_passing_states(const NodeList& dumped);

class SimulatedCluster final : public ResourceManager {
 public:
  using Clock = std::function<Instant()>;
  // Of a job that has started, from its start.
  using RunTime = std::function<Seconds(const Job&)>;

  // A job whose time of submission lies ahead arrives then.
  SimulatedCluster(const Snapshot& initial, Clock clock, RunTime run_time = {});

  Capabilities capabilities() override {
    return {Capability::requeue, Capability::suspend, Capability::checkpoint, Capability::comment};
  }
  PollResult read(bool nodes_too) override;
  std::optional<Refusal> act(const Job& job, JobAction act, std::string_view why) override;
  std::optional<Refusal> start(const Job& job, const Allocation& allocation) override;
  std::optional<Refusal> comment(const Job& job, std::string_view text) override;

  void submit(Job job);
  // The first time after `now` at which a job ends, or may start. It does not count arrivals.
  [[nodiscard]] Instant next_event(Instant now) const;

 private:
  [[nodiscard]] std::optional<JobState> next_state(const Job& job, Instant now) const;
  [[nodiscard]] Instant end_of(const Job& job) const;
  [[nodiscard]] bool is_met(const Dependency& dependency) const;
  [[nodiscard]] std::optional<JobIndex> find(const std::string& id) const;
  void index_jobs();

  Clock clock_;
  RunTime run_time_;  // empty for the walltime
  std::shared_ptr<const NodeList> nodes_;
  std::vector<Queue> queues_;
  std::vector<ManagerInfo> managers_;
  Snapshot::Jobs jobs_;
  std::unordered_map<std::string, JobIndex> by_id_;
  std::unordered_map<std::string, Seconds> left_;  // of its walltime, when a job was suspended
  std::unordered_map<std::string, Instant> ends_;  // of a job that was resumed
};

}  // namespace lanai::sim

// An in-memory resource manager, for RMCFG TYPE=SIM, simulations and tests. It starts from a Snapshot, and by default
// every job runs for its whole walltime and succeeds.
#pragma once

#include <functional>
#include <unordered_map>

#include "common/resource_manager.hpp"

namespace lanai::sim {

// Copies the nodes of a dump (the saved output of pbsnodes), clearing the "overloaded" state and any use by unlisted
// jobs. Both were true only when the dump was taken, and nothing in a simulation would ever end them.
std::shared_ptr<const NodeList> without_transient_states(const NodeList& dumped);

class SimulatedCluster final : public ResourceManager {
 public:
  using Clock = std::function<Instant()>;
  // Gives a started job's total run time.
  using RunTime = std::function<Seconds(const Job&)>;

  // A job of `initial` whose submission time is in the future is listed only from that time on.
  SimulatedCluster(const Snapshot& initial, Clock clock, RunTime run_time = {});

  Capabilities capabilities() override {
    return {Capability::requeue, Capability::suspend, Capability::checkpoint, Capability::comment};
  }
  bool set_read_only(bool /*read_only*/) override { return true; }
  // Always lists the nodes, whatever `refresh_nodes` says.
  PollResult read(bool refresh_nodes) override;
  std::optional<Refusal> act(const Job& job, JobAction action, std::string_view why) override;
  std::optional<Refusal> start(const Job& job, const Allocation& allocation) override;
  std::optional<Refusal> comment(const Job& job, std::string_view text) override;

  void submit(Job job);
  // The first time after `now` at which a job ends or reaches its earliest start; end_of_time if there is none. Future
  // submissions do not count.
  [[nodiscard]] Instant next_event(Instant now) const;

 private:
  [[nodiscard]] std::optional<JobState> next_state(const Job& job, Instant now) const;
  // Until when time alone changes nothing about a job that is listed.
  [[nodiscard]] Instant steady_until(const Job& job) const;
  void change(JobIndex index, const auto& edit);
  void advance(JobIndex index, Instant now);
  [[nodiscard]] Instant end_of(const Job& job) const;
  [[nodiscard]] bool is_met(const Dependency& dependency) const;
  [[nodiscard]] std::optional<JobIndex> find(const std::string& id) const;
  void index_jobs();

  Clock clock_;
  RunTime run_time_;  // if empty, each job runs for its walltime
  std::shared_ptr<const NodeList> nodes_;
  std::vector<Queue> queues_;
  std::vector<ManagerInfo> managers_;
  Snapshot::Jobs jobs_;
  std::vector<Instant> due_;  // for each job: from when on read() must look at it
  Instant last_read_;
  std::unordered_map<std::string, JobIndex> by_id_;
  std::unordered_map<std::string, Seconds> remaining_run_time_;  // remaining run time of each suspended job, by id
  std::unordered_map<std::string, Instant> resumed_ends_;        // end time of each resumed job, by id
};

}  // namespace lanai::sim

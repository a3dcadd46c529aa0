// The adapter for Grid Engine 8.1. It polls by running qstat, qhost and qconf, and starts jobs by letting Grid Engine's
// own scheduler dispatch them one at a time (see gate.hpp).
#pragma once

#include <unordered_map>

#include "common/recent_ends.hpp"
#include "common/resource_manager.hpp"
#include "gridengine/gate.hpp"
#include "gridengine/listing.hpp"
#include "gridengine/refused_starts.hpp"
#include "gridengine/submission.hpp"

namespace lanai::gridengine {

class GridEngine final : public ResourceManager {
 public:
  GridEngine(const ManagerConfig& config, const AdapterContext& context)
      : commands_{config, context.stop}, accounting_folder_{config.accounting_folder}, read_only_{context.read_only} {}

  // Suspension is not offered: a job that Grid Engine suspends keeps its slots, so no other job could use them.
  Capabilities capabilities() override { return {Capability::requeue, Capability::comment}; }
  PollResult read(bool refresh_nodes) override;
  void recall_ended(Instant since, PollResult& poll_result) override;
  std::optional<Refusal> start(const Job& job, const Allocation& allocation) override;
  std::optional<Refusal> act(const Job& job, JobAction action, std::string_view why) override;
  std::optional<Refusal> comment(const Job& job, std::string_view text) override;

 private:
  struct QstatResults;
  // A cached result of qselect: the queue instances (queue@host) that suit one kind of job.
  struct CachedSelection {
    SteadyTime fetched_at;
    Words instances;
  };

  [[nodiscard]] QstatResults run_qstat(const Cell& cell) const;
  Job waiting_job(const Task& task, const Submission& submission, QstatResults& found, const Cell& cell);
  static Job running_job(const Task& task, const Submission& submission, const QstatResults& found, const Cell& cell);
  const Words& instances_for(const Words& qselect_command);
  void restrict_to_suitable_queues(Job& job, const Words& qselect_command, const QstatResults& found, const Cell& cell);
  std::shared_ptr<const Snapshot> snapshot(const Cell& cell, std::vector<Job> jobs);
  [[nodiscard]] Path accounting_file() const;

  Commands commands_;
  Gate gate_{commands_};
  Path accounting_folder_;
  bool read_only_;
  std::optional<Cell> cell_;
  std::map<Words, CachedSelection> selections_;    // by qselect command line
  std::unordered_map<Name, Amount> gated_slots_;   // by host: the slots in use by jobs that request lanai_slots
  std::shared_ptr<const Snapshot> last_snapshot_;  // from the last poll, without the jobs that have ended
  Instant last_poll_time_;
  RecentEnds ends_;
  RefusedStarts refused_;
};

}  // namespace lanai::gridengine

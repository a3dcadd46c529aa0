// The adapter for Grid Engine 8.1, through its own commands.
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
  GridEngine(const ManagerConfig& config, const Surroundings& surroundings)
      : commands_{config, surroundings.stop},
        accounting_folder_{config.accounting_folder},
        read_only_{surroundings.read_only} {}

  // A job that Grid Engine suspends keeps its slots, so that would make room for no other.
  Capabilities capabilities() override { return {Capability::requeue, Capability::comment}; }
  PollResult read(bool nodes_too) override;
  void recall_ended(Instant since, PollResult& reading) override;
  std::optional<Refusal> start(const Job& job, const Allocation& allocation) override;
  std::optional<Refusal> act(const Job& job, JobAction act, std::string_view why) override;
  std::optional<Refusal> comment(const Job& job, std::string_view text) override;

 private:
  struct Survey;
  // The queues that suit a kind of job.
  struct Choice {
    SteadyTime made;
    Words instances;
  };

  [[nodiscard]] Survey survey(const Cell& cell) const;
  Job waiting_job(const Task& task, const Submission& submission, Survey& found, const Cell& cell);
  static Job running_job(const Task& task, const Submission& submission, const Survey& found, const Cell& cell);
  const Words& instances_for(const Words& selection);
  void confine(Job& job, const Words& selection, const Survey& found, const Cell& cell);
  std::shared_ptr<const Snapshot> snapshot(const Cell& cell, std::vector<Job> jobs);
  [[nodiscard]] Path accounting_file() const;

  Commands commands_;
  Gate gate_{commands_};
  Path accounting_folder_;
  bool read_only_;
  std::optional<Cell> cell_;
  std::map<Words, Choice> choices_;
  std::unordered_map<Name, Amount> gated_slots_;  // in use on each host
  std::shared_ptr<const Snapshot> last_;
  Instant last_read_;
  RecentEnds ends_;
  RefusedStarts refused_;
};

}  // namespace lanai::gridengine

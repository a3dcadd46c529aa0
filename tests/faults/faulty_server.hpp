// The fault simulation's PBS server and nodes. Like a real server it is slow, can leave jobs out of a list, and accepts
// any start. It knows what really runs, and so reports a violation when a node is overcommitted or a job is started
// twice.
#pragma once

#include <deque>
#include <set>

#include "common/resource_manager.hpp"
#include "faults/world.hpp"
#include "model/licence_count.hpp"

namespace lanai::test {

class FaultyServer final : public ResourceManager {
 public:
  static constexpr int node_count = 3;
  static constexpr Millis first_report = 10s;  // how long a job runs before its node first reports its walltime

  // A job, and what the server does not tell.
  struct Entry {
    Job job;
    Millis needs{};  // the run time that the job needs to finish
    Millis ran{};    // in this run, before `running_since`
    Millis running_since{};
    Millis began{};               // when the present run's start was accepted
    std::optional<Millis> ended;  // when the job ended, other than by a requeue
    int changes = 0;              // raising this cancels the events that are queued for the job
    bool ended_running = false;
    bool may_be_left_out = true;
    int omissions = 0;  // from the server's lists
    bool was_left_out_suspended = false;
  };

  FaultyServer(World& world, Seconds keeps_finished);

  Capabilities capabilities() override { return {Capability::requeue, Capability::suspend}; }
  PollResult read(bool nodes_too) override;
  void recall_ended(Instant since, PollResult& reading) override;
  std::optional<Refusal> start(const Job& job, const Allocation& allocation) override;
  std::optional<Refusal> act(const Job& job, JobAction act, std::string_view why) override;

  void submit(std::string_view resources, std::string_view attributes, Millis needs);
  void kill_a_node();
  // What the site's programs do and report. One licence is always in use outside, and jobs check theirs out late
  // and hand them back early.
  void switch_off(Name node);
  void switch_on(Name node);
  [[nodiscard]] FeatureCounts count_licences() const;
  // For a moment after a restart, it lists only some of its jobs, and has heard from none of its nodes.
  void recover();

  [[nodiscard]] Entry& entry(const std::string& id) { return entries_.at(std::stoul(id) - 1); }
  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }
  [[nodiscard]] bool lists_finished_jobs() const { return keeps_finished_ > 0s; }
  [[nodiscard]] bool is_idle() const;
  [[nodiscard]] bool is_on_dead_node(const Job& job) const;
  [[nodiscard]] Millis time_run(const Entry& entry) const;
  // Processor-seconds, with each run counted up to the first read that could show its end.
  [[nodiscard]] double most_usage() const { return most_usage_; }

  std::function<bool(const std::string& id)> has_stored_run;  // whether the daemon's state has a Run for the job
  std::function<void(const Job&)> on_start = [](const Job&) {};

 private:
  void later(Entry& entry, Millis delay, std::function<void(Entry&)> step);
  void launch(Entry& entry);
  void run_on(Entry& entry);
  void pause(Entry& entry, JobState state) const;
  void vacate(Entry& entry, std::optional<std::int64_t> exit_status);
  void revive(Name node);
  void check_licences();
  void check_capacity();
  [[nodiscard]] Job as_listed(const Entry& entry) const;

  World& world_;
  Seconds keeps_finished_;
  std::vector<Node> nodes_;
  std::shared_ptr<const NodeList> listed_nodes_;
  std::map<std::string, std::shared_ptr<const Job>> listed_jobs_;
  std::set<Name> dead_;
  std::set<Name> off_;  // these are also dead
  std::deque<Entry> entries_;
  Millis recovered_at_{};
  std::vector<std::pair<Millis, Amount>> unseen_runs_;  // their beginnings and processors
  double most_usage_ = 0;
};

}  // namespace lanai::test

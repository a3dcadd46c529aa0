// The loop's current picture of the cluster. It merges the latest poll of each resource manager, applies what only
// Lanai knows (a QOS from setqos, a fallback account, a chosen class, counts of licences, hosts that are switched off),
// runs passes on the result, and keeps the View (the latest pass's inputs and plan; see explain/view.hpp) for queries.
#pragma once

#include <set>

#include "daemon/loop/loop_context.hpp"
#include "daemon/loop/snapshot_merger.hpp"
#include "sched/pass.hpp"
#include "sched/policy/licences.hpp"
#include "sched/power_saving.hpp"

namespace lanai {

// A pass that has no effect, and the state that it was given.
struct DryRun {
  std::shared_ptr<const View> view;
  SchedulerState state;
};

class ClusterView {
 public:
  explicit ClusterView(LoopContext& context)
      : merger{context.config->managers.size()}, context_{context}, scheduler_{context.config} {}

  // Makes cluster() anew from the merged polls and the state. To be called after either has changed.
  void update_cluster();
  // To be called after the poll's runs have been accounted for, which may find that a job is missing or has ended.
  void follow_unlisted_runs();
  // To be called after the context's Config has been replaced.
  void reconfigure();
  // Logs each rule of a resource manager that Lanai does not apply, and each class in maui.cfg that no resource manager
  // has, when it is first found.
  void log_new_findings();

  // Runs a pass over cluster(). The caller commits the plan, and then hands it to show().
  Plan plan(Instant now) { return scheduler_.schedule(*cluster_, context_.state(), now); }
  // Runs a pass over a variant of cluster().
  Plan plan_for(const Snapshot& variant, Instant now) { return scheduler_.schedule(variant, context_.state(), now); }
  void show(Plan plan, View::Effect effect);
  // Runs a pass for the View alone: it starts nothing and commits nothing. Does nothing before the first poll.
  void refresh(Instant now);
  // As refresh, for a poll after which no job is to be started. But it does commit what the pass observes, such as
  // since when a job has been suspended.
  void observe(Instant now);
  DryRun dry_run(Instant now);

  // These are null before the first poll.
  [[nodiscard]] const std::shared_ptr<const Snapshot>& cluster() const { return cluster_; }
  [[nodiscard]] const std::shared_ptr<const View>& view() const { return view_; }

  SnapshotMerger merger;  // the cluster as the resource managers report it
  LicenceCounts licences;
  PowerSaving power;

 private:
  [[nodiscard]] Resources unlisted_licences() const;
  void show_without_acting(Plan plan, Instant now);

  LoopContext& context_;
  Scheduler scheduler_;
  std::shared_ptr<const Snapshot> cluster_;
  std::shared_ptr<const View> view_;
  std::set<std::string> logged_findings_;
  Resources unlisted_licences_;  // as in cluster()
};

// The latest pass's decision on a job. Nullopt if there is no View, or the View lacks the job.
std::optional<Decision> find_decision(const View* view, std::string_view job_id);

}  // namespace lanai

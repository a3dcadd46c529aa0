// A View is an immutable record of one scheduling pass: the cluster snapshot, the configuration and the resulting plan.
// Commands, metrics and the dashboard are all answered from a View, so no query waits for the scheduling thread. Costly
// diagnostics are computed on first use and cached; every method may be called from any thread.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "sched/fit_diagnosis.hpp"
#include "sched/forecast.hpp"
#include "sched/ranges/start_ranges.hpp"

namespace lanai {

// The jobs that count against one limit.
struct CountedJobs {
  std::vector<JobIndex> examples;  // the first four at most
  std::size_t count = 0;
};

class View {
 public:
  // Whether the plan's starts and interventions are carried out. Code compares these values, so their order matters.
  enum class Effect : std::uint8_t {
    made,       // they are sent to the resource manager
    assumed,    // not sent, but shown as if they were: `lanai plan` and TEST mode
    postponed,  // not sent, as the pass only refreshed the View or could not be committed
    stopped,    // not sent, because an administrator has stopped scheduling
  };

  // `earlier` is the View that this one replaces, or null. The jobs' bypass counts are carried over from it.
  View(std::shared_ptr<const Snapshot> cluster, std::shared_ptr<const Config> config, Plan plan,
       Effect effect = Effect::assumed, const View* earlier = nullptr);

  [[nodiscard]] const Snapshot& cluster() const { return *cluster_; }
  [[nodiscard]] const Config& config() const { return *config_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Job& job(JobIndex index) const { return cluster_->job(index); }
  [[nodiscard]] Decision decision(JobIndex index) const { return plan_.decisions[index]; }
  // The product name and command names of the job's resource manager, for use in messages.
  [[nodiscard]] const Dialect& dialect(JobIndex index) const {
    return cluster_->dialect(job(index).credentials.manager);
  }
  // The job's start, or null unless this plan starts the job and that start is shown as made.
  [[nodiscard]] const Starts* start(JobIndex index) const {
    const auto& verdict = decision(index).verdict;
    return effect_ < Effect::postponed && is_start_made(verdict) ? std::get_if<Starts>(&verdict) : nullptr;
  }
  [[nodiscard]] bool is_stopped() const { return effect_ == Effect::stopped; }
  // What Lanai stores about the job (holds, deferral, ...), or an empty record if nothing.
  [[nodiscard]] const JobRecord& record(JobIndex index) const;
  // The job's credentials, with the QOS and account that the pass gave it in place of those that it requested.
  [[nodiscard]] Credentials granted(JobIndex index) const;
  // The intervention (requeue, suspend, cancel, ...) that this plan makes on the job, or else the job's most recent
  // intervention. Null if there has been none.
  [[nodiscard]] const Intervention* intervention(JobIndex index) const;
  // How many jobs of lower priority have started ahead of this job. Counted since the daemon started, unless the
  // SchedulerState stores the count.
  [[nodiscard]] std::int64_t bypass_count(JobIndex index) const {
    return std::max(bypass_counts_[index], record(index).bypasses);
  }

  // The next four methods diagnose why a job does not fit. The job must be queued, with a request that Lanai can read.
  // The nodes, counted by the reason for which each rejects the job.
  [[nodiscard]] const RejectionCounts& rejection_counts(JobIndex index) const;
  // Returns write(*this, index), cached. Jobs with the same RejectionCounts share one string, so `write` must depend on
  // nothing else about the job.
  [[nodiscard]] const std::string& rejection_text(JobIndex index, std::string (*write)(const View&, JobIndex)) const;
  // For each node, why it rejects the job, or how many of the job's tasks it could take.
  [[nodiscard]] std::vector<NodeReport> node_reports(JobIndex index) const;
  // The longest walltime with which the job would fit now; 0 if there is none.
  [[nodiscard]] Seconds longest_to_start_now(JobIndex index) const;
  // A job that frees some of the reserved nodes just as the reservation begins, if there is one.
  [[nodiscard]] std::optional<JobIndex> awaited(const Reserved& reserved) const;
  // The number of idle processors that only the jobs admitted by a reservation may use.
  [[nodiscard]] Amount idle_reserved_procs() const;
  // A forecast of the job's start, if every waiting job got a reservation in its turn.
  [[nodiscard]] StartForecast start_forecast(JobIndex index, Forecast::By by = Forecast::By::walltime) const;
  // When the job will probably start, going by the site's earlier waits. Nullopt if the job waits for more than its
  // turn, if scheduling is stopped, or if too few jobs have waited yet.
  [[nodiscard]] std::optional<StartRange> start_range(JobIndex index) const;
  // Whether the job is running and exceeds a soft limit, when running jobs are counted in the order that they started.
  [[nodiscard]] bool runs_over_soft_limit(JobIndex index) const;
  // The running jobs that would be preemptees, but are not rerunnable and so cannot be preempted.
  [[nodiscard]] const std::vector<JobIndex>& unpreemptible_jobs() const;
  // The nodes, with the configuration (NODECFG, partitions) applied to them.
  [[nodiscard]] const Inventory& inventory() const;
  // The flags that the job gets from its credentials, without those in its own request.
  [[nodiscard]] Flags flags(JobIndex index) const;
  // Whether the job counts against the limits on running jobs, against those on idle jobs (MAXIJOB, ...), or neither.
  [[nodiscard]] std::optional<Scope> limit_scope(JobIndex index) const;
  // The jobs that count against a limit. `key` must come from an OverLimit verdict of this plan.
  [[nodiscard]] const CountedJobs& jobs_counted_against(const LimitKey& key) const;

 private:
  void carry_bypasses(const View& earlier);
  void find_counted_jobs() const;
  void find_jobs_over_soft_limit() const;
  FitDiagnosis& diagnosis() const;  // the caller holds diagnosis_mutex_

  std::shared_ptr<const Snapshot> cluster_;
  std::shared_ptr<const Config> config_;
  Plan plan_;
  Effect effect_;
  std::vector<std::int64_t> bypass_counts_;
  std::unordered_map<JobIndex, const Intervention*> interventions_;
  mutable std::once_flag inventory_built_;
  mutable std::unique_ptr<const Inventory> inventory_;
  mutable std::once_flag counted_jobs_found_;
  mutable std::unordered_map<LimitKey, CountedJobs, OwnHash> counted_jobs_;
  mutable std::once_flag over_soft_limit_found_;
  mutable std::unordered_set<JobIndex> over_soft_limit_;
  mutable std::once_flag unpreemptible_found_;
  mutable std::vector<JobIndex> unpreemptible_;
  mutable std::mutex forecast_mutex_;
  mutable std::map<Forecast::By, std::unique_ptr<Forecast>> forecasts_;
  mutable std::unique_ptr<StartRanges> start_ranges_;
  mutable std::mutex diagnosis_mutex_;
  mutable std::unique_ptr<FitDiagnosis> diagnosis_;
  mutable std::unordered_map<const RejectionCounts*, std::string> rejection_texts_;
};

}  // namespace lanai

// The cluster and one pass's result, frozen. Every query is answered from a View, so none waits for the scheduler.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "sched/fit_diagnosis.hpp"
#include "sched/forecast.hpp"

namespace lanai {

// The jobs that count on a meter.
struct Fillers {
  std::vector<JobIndex> few;
  std::size_t count = 0;
};

class View {
 public:
  // What becomes of the plan's starts.
  enum class Effect : std::uint8_t {
    made,
    supposed,  // by `plan` and TEST mode, which show them as if they were made
    put_off,   // to the next poll
    stopped,   // until an administrator resumes scheduling
  };

  // `earlier` is the View that this one replaces, if any.
  View(std::shared_ptr<const Snapshot> cluster, std::shared_ptr<const Config> config, Plan plan,
       Effect effect = Effect::supposed, const View* earlier = nullptr);

  [[nodiscard]] const Snapshot& cluster() const { return *cluster_; }
  [[nodiscard]] const Config& config() const { return *config_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Job& job(JobIndex index) const { return cluster_->job(index); }
  [[nodiscard]] const Decision& decision(JobIndex index) const { return plan_.decisions[index]; }
  [[nodiscard]] const Dialect& dialect(JobIndex index) const {
    return cluster_->dialect(job(index).credentials.manager);
  }
  // Null unless the job is starting by this plan.
  [[nodiscard]] const Starts* start(JobIndex index) const {
    const auto& verdict = decision(index).verdict;
    return effect_ < Effect::put_off && is_start_made(verdict) ? std::get_if<Starts>(&verdict) : nullptr;
  }
  [[nodiscard]] bool is_stopped() const { return effect_ == Effect::stopped; }
  // A blank one if the job has none.
  [[nodiscard]] const JobRecord& record(JobIndex index) const;
  [[nodiscard]] Credentials granted(JobIndex index) const;
  // What this plan does to the job, or else the last that was done to it. Null if nothing.
  [[nodiscard]] const Intervention* intervention(JobIndex index) const;
  // How many jobs have overtaken it; since the daemon started, unless the SchedulerState keeps the count.
  [[nodiscard]] std::int64_t bypass_count(JobIndex index) const {
    return std::max(bypass_counts_[index], record(index).bypasses);
  }

  // Worked out when first asked for. The job must be queued and readable.
  [[nodiscard]] const RejectionCounts& census(JobIndex index) const;
  // What `write` says of the job's census. Jobs that share a census share the words.
  [[nodiscard]] const std::string& census_in_words(JobIndex index, std::string (*write)(const View&, JobIndex)) const;
  [[nodiscard]] std::vector<NodeReport> node_reports(JobIndex index) const;
  [[nodiscard]] Seconds longest_to_start_now(JobIndex index) const;
  [[nodiscard]] std::optional<JobIndex> awaited(const Reserved& reserved) const;
  [[nodiscard]] Amount idle_reserved_procs() const;
  [[nodiscard]] Prospect prospect(JobIndex index, Forecast::By by = Forecast::By::walltime) const;
  // Whether it runs, and would have broken a soft limit had the running jobs started in the order that they did.
  [[nodiscard]] bool runs_over_soft_limit(JobIndex index) const;
  // The running jobs that would be preemptees, but are not rerunnable and so cannot be preempted.
  [[nodiscard]] const std::vector<JobIndex>& unpreemptible_jobs() const;
  [[nodiscard]] const Inventory& inventory() const;
  // Those that its credentials give it.
  [[nodiscard]] Flags flags(JobIndex index) const;
  // For a meter in one of the plan's verdicts.
  [[nodiscard]] const Fillers& fillers(const LimitKey& meter) const;

 private:
  void carry_bypasses(const View& earlier);
  void find_fillers() const;
  void find_soft_excess() const;
  FitDiagnosis& survey() const;

  std::shared_ptr<const Snapshot> cluster_;
  std::shared_ptr<const Config> config_;
  Plan plan_;
  Effect effect_;
  std::vector<std::int64_t> bypass_counts_;
  std::unordered_map<JobIndex, const Intervention*> interventions_;
  mutable std::once_flag inventory_taken_;
  mutable std::unique_ptr<const Inventory> inventory_;
  mutable std::once_flag fillers_found_;
  mutable std::unordered_map<LimitKey, Fillers, OwnHash> fillers_;
  mutable std::once_flag excess_found_;
  mutable std::unordered_set<JobIndex> over_soft_limit_;
  mutable std::once_flag unpreemptible_found_;
  mutable std::vector<JobIndex> unpreemptible_;
  mutable std::mutex forecast_mutex_;
  mutable std::array<std::unique_ptr<Forecast>, 2> forecasts_;  // by Forecast::By
  mutable std::mutex survey_mutex_;
  mutable std::unique_ptr<FitDiagnosis> survey_;
  mutable std::unordered_map<const RejectionCounts*, std::string> words_;
};

}  // namespace lanai

// The cluster and one pass's result, frozen. Every query is answered from a View, so none waits for the scheduler.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "planner/survey.hpp"

namespace lanai {

class View {
 public:
  // What becomes of the plan's starts.
  enum class Effect : std::uint8_t {
    made,
    supposed,  // by `plan` and TEST mode, which show them as if they were made
    put_off,   // to the next poll
  };

  // `earlier` is the View that this one replaces, if any.
  View(std::shared_ptr<const Snapshot> cluster, std::shared_ptr<const Config> config, Plan plan,
       Effect effect = Effect::supposed, const View* earlier = nullptr);

  [[nodiscard]] const Snapshot& cluster() const { return *cluster_; }
  [[nodiscard]] const Config& config() const { return *config_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Job& job(JobIndex index) const { return cluster_->job(index); }
  [[nodiscard]] const Decision& decision(JobIndex index) const { return plan_.decisions[index]; }
  // Null unless the job is starting by this plan.
  [[nodiscard]] const Starts* start(JobIndex index) const {
    return effect_ == Effect::put_off ? nullptr : std::get_if<Starts>(&decision(index).verdict);
  }
  // A blank one if the job has none.
  [[nodiscard]] const JobRecord& record(JobIndex index) const;
  // In how many passes backfill has overtaken the job, since the daemon started.
  [[nodiscard]] std::int64_t bypass_count(JobIndex index) const { return bypass_counts_[index]; }

  // Worked out when first asked for. The job must be queued and readable.
  [[nodiscard]] const Census& census(JobIndex index) const;
  // What `write` says of the job's census. Jobs that share a census share the words.
  [[nodiscard]] const std::string& census_in_words(JobIndex index, std::string (*write)(const View&, JobIndex)) const;
  [[nodiscard]] std::vector<NodeReport> node_reports(JobIndex index) const;
  [[nodiscard]] Seconds longest_to_start_now(JobIndex index) const;
  [[nodiscard]] std::optional<JobIndex> awaited(const Reserved& reserved) const;

 private:
  void carry_bypasses(const View& earlier);
  void count_bypasses();
  Survey& survey() const;

  std::shared_ptr<const Snapshot> cluster_;
  std::shared_ptr<const Config> config_;
  Plan plan_;
  Effect effect_;
  std::vector<std::int64_t> bypass_counts_;
  mutable std::mutex survey_mutex_;
  mutable std::unique_ptr<Survey> survey_;
  mutable std::unordered_map<const Census*, std::string> words_;
};

}  // namespace lanai

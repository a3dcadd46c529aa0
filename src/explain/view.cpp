#include "explain/view.hpp"

#include <ranges>

namespace lanai {

View::View(std::shared_ptr<const Snapshot> cluster, std::shared_ptr<const Config> config, Plan plan, Effect effect,
           const View* earlier)
    : cluster_{std::move(cluster)},
      config_{std::move(config)},
      plan_{std::move(plan)},
      effect_{effect},
      bypass_counts_(plan_.decisions.size()) {
  if (earlier != nullptr) carry_bypasses(*earlier);
  if (effect == Effect::made && !plan_.starts.empty()) count_bypasses();
}

// Jobs keep their order, so most are found just after the one before.
void View::carry_bypasses(const View& earlier) {
  const auto& jobs = cluster_->jobs();
  JobIndex expected = 0;
  for (JobIndex index = 0; index < earlier.bypass_counts_.size(); ++index) {
    const auto& job = earlier.cluster().jobs()[index];
    const auto found = expected < jobs.size() && jobs[expected] == job ? expected : cluster_->find_job(job->id);
    if (!found) continue;
    bypass_counts_[*found] = earlier.bypass_count(index);
    expected = *found + 1;
  }
}

void View::count_bypasses() {
  bool overtaken = false;
  for (const auto index : plan_.queue | std::views::reverse) {
    const auto& verdict = decision(index).verdict;
    overtaken = overtaken || is<Starts>(verdict);
    if (overtaken && is<Reserved, NoRoom, BeyondBackfillDepth>(verdict)) ++bypass_counts_[index];
  }
}

const JobRecord& View::record(JobIndex index) const {
  static const JobRecord blank;
  return decision(index).record ? *decision(index).record : blank;
}

const Census& View::census(JobIndex index) const {
  const std::scoped_lock lock{survey_mutex_};
  return survey().census(index);
}

const std::string& View::census_in_words(JobIndex index, std::string (*write)(const View&, JobIndex)) const {
  const auto* const key = &census(index);
  std::unique_lock lock{survey_mutex_};
  if (const auto known = words_.find(key); known != words_.end()) return known->second;
  lock.unlock();
  auto words = write(*this, index);
  lock.lock();
  return words_.try_emplace(key, std::move(words)).first->second;
}

std::vector<NodeReport> View::node_reports(JobIndex index) const {
  const std::scoped_lock lock{survey_mutex_};
  return survey().nodes(index);
}

Seconds View::longest_to_start_now(JobIndex index) const {
  const std::scoped_lock lock{survey_mutex_};
  return survey().longest_to_start_now(index);
}

std::optional<JobIndex> View::awaited(const Reserved& reserved) const {
  const std::scoped_lock lock{survey_mutex_};
  return survey().awaited(reserved);
}

Survey& View::survey() const {
  if (!survey_) survey_ = std::make_unique<Survey>(*cluster_, *config_, plan_);
  return *survey_;
}

}  // namespace lanai

// For a manager that drops a job from its list as it ends: keeps what its history says of such jobs in view a while.
#pragma once

#include <set>
#include <string>

#include "model/snapshot.hpp"

namespace lanai {

class RecentEnds {
 public:
  void note_start(const std::string& id) { under_way_.insert(id); }

  // `look_up` is given the ids of the jobs that were under way and are gone, if any, and returns those that it finds.
  std::shared_ptr<const Snapshot> added_to(const Snapshot& cluster, const auto& look_up) {
    const auto now = SteadyClock::now();
    const auto is_listed = [&](const std::string& id) { return cluster.find_job(id).has_value(); };
    std::erase_if(ended_, [&](const auto& each) {
      return now > each.first + std::chrono::minutes{5} || is_listed(each.second->id);
    });
    std::erase_if(under_way_, is_listed);
    auto jobs = cluster.jobs();
    for (auto& job : under_way_.empty() ? std::vector<Job>{} : look_up(under_way_)) {
      if (under_way_.erase(job.id) == 0) continue;
      auto found = std::make_shared<const Job>(std::move(job));
      // One that has not finished was only left out of the list.
      found->state == JobState::finished ? void(ended_.emplace_back(now, std::move(found)))
                                         : jobs.push_back(std::move(found));
    }
    under_way_.clear();
    for (const auto& job : jobs) {
      if (holds_nodes(job->state)) under_way_.insert(job->id);
    }
    for (const auto& [when, job] : ended_) jobs.push_back(job);
    return cluster.with_jobs(std::move(jobs));
  }

 private:
  std::set<std::string> under_way_;
  std::vector<std::pair<SteadyTime, std::shared_ptr<const Job>>> ended_;
};

}  // namespace lanai

#include "sched/owners_order.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

#include "base/text.hpp"

namespace lanai {
namespace {

struct OwnedJob {
  std::size_t owner;      // EffectivePolicy::number
  std::int64_t priority;  // from qsub -p
  std::int64_t rank;      // Job::queue_rank, which qorder exchanges between two jobs
  std::int64_t sequence;  // the number in the job's id; 0 for a subjob, as the server ranks those when it creates them
  std::size_t place;      // in Plan::queue
};

std::int64_t sequence_of(const Job& job) {
  if (job.queue_rank == 0 || !array_id_of(job.id).empty()) return 0;
  const auto id = job.short_id();
  return parse_integer(id.substr(id.rfind(':') + 1)).value_or(0);
}

bool can_move(const JobEntry& entry) { return !entry.record || !entry.record->system_priority; }

// The owners who have used qsub -p, or whose jobs' ranks and ids do not rise together, by EffectivePolicy::number.
std::vector<bool> owners_with_wishes(std::span<JobEntry* const> entries, const Plan& plan) {
  std::vector<bool> has_wish;
  std::vector<std::pair<std::int64_t, std::int64_t>> latest;  // the rank and sequence of each owner's last job
  for (JobIndex job = 0; job < entries.size(); ++job) {
    if (!entries[job]->has_owners_order || !is_eligible(plan.decisions[job].verdict)) continue;
    const auto owner = entries[job]->policy->number;
    has_wish.resize(std::max(has_wish.size(), owner + 1));
    latest.resize(has_wish.size());
    const auto& data = *entries[job]->job;
    if (data.ranking->priority != 0) has_wish[owner] = true;
    if (const auto sequence = sequence_of(data); sequence != 0) {
      if (data.queue_rank < latest[owner].first || sequence < latest[owner].second) has_wish[owner] = true;
      latest[owner] = {data.queue_rank, sequence};
    }
  }
  return has_wish;
}

// For each of one owner's jobs, which are in the order that the owner wants, calls `move(place, behind)` if the job
// must move to behind the job at that later place.
void find_moves(std::span<const OwnedJob> jobs, const auto& move) {
  std::size_t last_so_far = 0;     // the latest place among the jobs so far
  std::size_t last_preferred = 0;  // the same, among those with a higher priority than the present job's
  std::int64_t highest_sequence = 0;
  for (std::optional<std::int64_t> priority; const auto& job : jobs) {
    if (std::exchange(priority, job.priority) != job.priority) {
      last_preferred = last_so_far;
      highest_sequence = 0;
    }
    const bool is_overtaken = job.sequence != 0 && job.sequence < highest_sequence;
    const auto behind = is_overtaken ? last_so_far : last_preferred;
    if (behind > job.place) move(job.place, behind);
    last_so_far = std::max(last_so_far, job.place);
    highest_sequence = std::max(highest_sequence, job.sequence);
  }
}

}  // namespace

void apply_owners_order(std::span<JobEntry* const> entries, Plan& plan) {
  const auto has_wish = owners_with_wishes(entries, plan);
  if (std::ranges::count(has_wish, true) == 0) return;
  std::vector<OwnedJob> jobs;
  for (std::size_t place = 0; place < plan.queue.size(); ++place) {
    const auto& entry = *entries[plan.queue[place]];
    const auto owner = entry.policy->number;
    if (owner < has_wish.size() && has_wish[owner] && is_eligible(plan.decisions[plan.queue[place]].verdict) &&
        can_move(entry))
      jobs.push_back({owner, entry.job->ranking->priority, entry.job->queue_rank, sequence_of(*entry.job), place});
  }
  std::ranges::sort(jobs, {},
                    [](const OwnedJob& job) { return std::tuple{job.owner, -job.priority, job.rank, job.place}; });

  std::vector<std::tuple<std::size_t, std::size_t, JobIndex>> order(plan.queue.size());  // place, turn there, job
  for (std::size_t place = 0; place < order.size(); ++place) order[place] = {place, 0, plan.queue[place]};
  for (auto first = jobs.begin(); first != jobs.end();) {
    const auto end = std::ranges::upper_bound(first, jobs.end(), first->owner, {}, &OwnedJob::owner);
    find_moves({first, end}, [&](std::size_t place, std::size_t behind) {
      const auto [job, ahead] = plan.put_behind.emplace_back(plan.queue[place], plan.queue[behind]);
      plan.decisions.set_priority(job, plan.decisions[ahead].priority);
      order[place] = {behind, plan.put_behind.size(), job};
    });
    first = end;
  }
  std::ranges::sort(order);
  std::ranges::transform(order, plan.queue.begin(), [](const auto& each) { return std::get<2>(each); });
  std::ranges::sort(plan.put_behind);
}

}  // namespace lanai

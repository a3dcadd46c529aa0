#include "daemon/api/job_command_dispatch.hpp"

#include <algorithm>
#include <future>
#include <map>

#include "explain/wording/phrases.hpp"

namespace lanai {
namespace {

// Another user's command waits behind at most this many.
constexpr std::size_t commands_per_batch = 200;

// The job or array that one JobCommand is for, and the selected jobs that share its result.
struct JobCommandTarget {
  JobIndex job;
  std::vector<JobIndex> covers;
  JobCommandResult result{"nothing was sent, as the resource manager has not answered the commands before it"};
};

// Waiting jobs are cancelled first, so that none starts on the resources that a running one frees.
std::vector<JobCommandTarget> cancellations_for(const Snapshot& cluster, std::span<const JobIndex> jobs) {
  std::map<std::string, std::int64_t> unchosen;  // by array
  for (const auto& job : cluster.jobs()) {
    if (job->state != JobState::finished && job->state != JobState::array_parent) ++unchosen[array_id_of(job->id)];
  }
  for (const auto index : jobs) --unchosen[array_id_of(cluster.job(index).id)];

  std::vector<JobCommandTarget> targets;
  std::map<JobIndex, std::size_t> places;  // of the arrays among the targets
  for (const auto index : jobs) {
    const auto array = array_id_of(cluster.job(index).id);
    const auto parent = !array.empty() && unchosen[array] == 0 ? cluster.find_job(array) : std::nullopt;
    const auto place = parent ? places.try_emplace(*parent, targets.size()).first->second : targets.size();
    if (place == targets.size()) targets.push_back({parent.value_or(index)});
    targets[place].covers.push_back(index);
  }
  std::ranges::stable_partition(targets,
                                [&](const JobCommandTarget& each) { return is_waiting(cluster.job(each.job).state); });
  return targets;
}

// Returns whether the resource manager has answered every command that was sent, and at least one was sent.
bool submit_and_wait(const Exchange& exchange, const View& view, std::span<JobCommandTarget* const> batch,
                     const JobCommand::Action& action) {
  Snapshot::Jobs jobs;
  for (const auto* target : batch) jobs.push_back(view.cluster().jobs()[target->job]);
  auto results = exchange.submit(jobs, action);
  const auto slowest = std::ranges::max(view.config().managers, {}, &ManagerConfig::timeout).timeout;
  const auto deadline = SteadyClock::now() + job_command_lifetime + slowest;
  bool all_answered = true;
  for (std::size_t place = 0; place < batch.size(); ++place) {
    const bool is_ready = results[place].wait_until(deadline) == std::future_status::ready;
    all_answered = all_answered && is_ready;
    batch[place]->result =
        is_ready ? results[place].get()
                 : JobCommandResult{"the resource manager has not answered; the request may yet take effect"};
  }
  return all_answered &&
         !std::ranges::all_of(batch, [](const JobCommandTarget* each) { return each->result.has_expired; });
}

}  // namespace

JobCommandReport dispatch_job_commands(const Exchange& exchange, const View& view, std::span<const JobIndex> jobs,
                                       const JobCommand::Action& action, std::int64_t at_most) {
  std::vector<JobCommandTarget> targets;
  if (const auto* act = std::get_if<JobAction>(&action); act != nullptr && *act == JobAction::cancel) {
    targets = cancellations_for(view.cluster(), jobs);
  } else {
    for (const auto index : jobs) targets.push_back({index, {index}});
  }
  JobCommandReport report;
  const auto taken = std::span{targets}.first(static_cast<std::size_t>(std::min(at_most, std::ssize(targets))));
  for (const auto& later : std::span{targets}.subspan(taken.size()))
    report.remaining.push_back(printable(view.job(later.job).id));

  std::vector<JobCommandTarget*> batch;
  for (auto next = taken.begin(); next != taken.end() || !batch.empty();) {
    while (next != taken.end() && batch.size() < commands_per_batch) batch.push_back(&*next++);
    if (!submit_and_wait(exchange, view, batch, action) || exchange.services.is_stopping()) break;
    std::erase_if(batch, [](const JobCommandTarget* each) { return !each->result.has_expired; });
  }

  std::map<JobIndex, const JobCommandResult*> results;
  for (const auto& target : taken) {
    for (const auto index : target.covers) results.emplace(index, &target.result);
  }
  for (const auto& [index, result] : results)
    report.jobs.push_back({printable(view.job(index).id), printable(result->error), procs_by_node(result->allocation)});
  return report;
}

}  // namespace lanai

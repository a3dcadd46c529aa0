#include "daemon/api/job_command_dispatch.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <map>

#include "explain/wording/phrases.hpp"

namespace lanai {
namespace {

// Other users' orders wait behind no more than this many.
constexpr std::size_t orders_at_once = 200;

// The job that an order is for, and the chosen jobs that share its outcome.
struct JobCommandTarget {
  JobIndex job;
  std::vector<JobIndex> covers;
  JobCommandResult result{"nothing was sent, as the resource manager has not answered the orders before it"};
};

// Waiting jobs are cancelled first, so that none starts in the room that a running one leaves.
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

// Returns whether the resource manager has answered all that were sent, and at least one.
bool place_and_wait(const Exchange& exchange, const View& view, std::span<JobCommandTarget* const> batch,
                    const std::variant<JobAction, ManualStart>& wish) {
  std::vector<std::future<JobCommandResult>> results;
  exchange.services.on_loop([&](Loop& loop, Moment now) {
    for (const auto* target : batch) {
      const auto result = std::make_shared<std::promise<JobCommandResult>>();
      results.push_back(result->get_future());
      loop.place({view.cluster().jobs()[target->job], wish, exchange.audit_record(""), now.steady,
                  [result](JobCommandResult outcome) { result->set_value(std::move(outcome)); }});
    }
  });
  const auto slowest = std::ranges::max(view.config().managers, {}, &ManagerConfig::timeout).timeout;
  const auto deadline = SteadyClock::now() + order_lifetime + slowest;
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

JobCommandReport dispatch_orders(const Exchange& exchange, const View& view, std::span<const JobIndex> jobs,
                                 const std::variant<JobAction, ManualStart>& wish, std::int64_t at_most) {
  std::vector<JobCommandTarget> targets;
  if (const auto* act = std::get_if<JobAction>(&wish); act != nullptr && *act == JobAction::cancel) {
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
    while (next != taken.end() && batch.size() < orders_at_once) batch.push_back(&*next++);
    if (!place_and_wait(exchange, view, batch, wish) || exchange.services.is_stopping()) break;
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

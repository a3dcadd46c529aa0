#include "offline/whatif/request_outlook.hpp"

#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/config.hpp"
#include "explain/reports/estimate.hpp"
#include "sched/pass.hpp"

namespace lanai::advise {
namespace {

// Estimates a job's start by running a pass with the job added to the queue.
class TrialScheduler {
 public:
  TrialScheduler(const View& view, const SchedulerState& state)
      : view_{view}, state_{state}, config_{std::make_shared<const Config>(view.config())}, scheduler_{config_} {}

  StartEstimate of(const Job& job) {
    auto jobs = view_.cluster().jobs();
    jobs.push_back(std::make_shared<const Job>(job));
    const auto cluster = view_.cluster().with_jobs(std::move(jobs));
    const View tried{cluster, config_, scheduler_.schedule(*cluster, state_, view_.plan().now)};
    auto estimate = estimate_start(tried, cluster->jobs().size() - 1);
    if (estimate.basis != "started" && estimate.basis != "reservation") return estimate;
    estimate.remark = estimate.basis == "started" ? "there is room for it now" : "it would get a reservation";
    estimate.basis = "forecast";
    return estimate;
  }

 private:
  const View& view_;
  const SchedulerState& state_;
  std::shared_ptr<const Config> config_;
  Scheduler scheduler_;
};

// A quantity of the request that can be reduced: the walltime in minutes, or the number of nodes or processors.
struct Dimension {
  std::int64_t present;
  std::function<std::string(Job&, std::int64_t)> set;  // sets the quantity, and describes the change
};

std::vector<Dimension> dimensions_of(const Job& job, Seconds walltime) {
  std::vector<Dimension> all{
      {std::chrono::ceil<std::chrono::minutes>(walltime).count(), [](Job& reduced, std::int64_t minutes) {
         reduced.walltime = std::chrono::minutes{minutes};
         return fmt::format("walltime={}:{:02}:00", minutes / 60, minutes % 60);
       }}};
  if (job.request.groups.size() != 1) return all;
  const auto& group = job.request.groups.front();
  if (group.count > 1) {
    all.push_back({group.count, [](Job& reduced, std::int64_t count) {
                     auto& part = reduced.request.groups.front();
                     part.count = count;
                     return counted(count, part.by_node || part.each.procs() > 1 ? "node" : "processor");
                   }});
  } else {
    all.push_back({group.each.procs(), [](Job& reduced, std::int64_t procs) {
                     auto& each = reduced.request.groups.front().each;
                     each.add(resource::procs, procs - each.procs());
                     return counted(procs, "processor");
                   }});
  }
  return all;
}

// Tries one eighth of the present amount. If that starts at least a minute before `original_start`, bisects for the
// largest amount that starts as early.
std::optional<Alternative> largest_that_starts_sooner(const Submission& submission, const Dimension& dimension,
                                                      std::optional<std::int64_t> original_start, TrialScheduler& trial,
                                                      const std::function<bool()>& keep_going) {
  constexpr std::int64_t min_gain_seconds = 60;
  const auto attempt = [&](std::int64_t amount) -> std::optional<Alternative> {
    std::string change;
    Job reduced;
    try {
      reduced = submission.admit([&](Job& job) { change = dimension.set(job, amount); }).job;
    } catch (const Error&) {
      return std::nullopt;  // a request that the server would refuse is no alternative
    }
    const auto estimate = trial.of(reduced);
    if (!estimate.start) return std::nullopt;
    return Alternative{std::move(change), estimate.walltime, estimate.procs, *estimate.start};
  };
  auto enough = (dimension.present + 7) / 8;
  auto best = enough < dimension.present && keep_going() ? attempt(enough) : std::nullopt;
  if (!best || (original_start && best->start + min_gain_seconds > *original_start)) return std::nullopt;
  for (auto too_much = dimension.present; too_much - enough > 1 && keep_going();) {
    const auto amount = std::midpoint(enough, too_much);
    auto found = attempt(amount);
    const bool is_as_soon = found && found->start <= best->start;
    if (is_as_soon) best = std::move(found);
    (is_as_soon ? enough : too_much) = amount;
  }
  return best;
}

}  // namespace

RequestOutlook estimate_request(const Submission& submission, const View& view, const SchedulerState& state,
                                const std::function<bool()>& keep_going) {
  TrialScheduler trial{view, state};
  const auto [job, defaults] = submission.admit();
  RequestOutlook outlook{.estimate = trial.of(job),
                         .queue = printable(job.credentials.queue.view()),
                         .is_routed = job.credentials.queue != submission.named_queue()};
  for (const auto& each : defaults) outlook.defaults.push_back(printable(each));
  const auto& estimate = outlook.estimate;
  if (estimate.start == to_epoch(view.plan().now)) return outlook;
  for (const auto& dimension : dimensions_of(job, Seconds{estimate.walltime})) {
    if (auto found = largest_that_starts_sooner(submission, dimension, estimate.start, trial, keep_going))
      outlook.sooner.push_back(std::move(*found));
  }
  return outlook;
}

}  // namespace lanai::advise

#include "sched/ranges/wait_features.hpp"

#include <algorithm>
#include <cmath>

#include "model/job_record.hpp"

namespace lanai {
namespace {

constexpr double log_time_floor = 60;
constexpr double log_time_unit = 3600;

// As predicted, if the configuration acts on predictions.
double time_to_run(const Decision& decision, Seconds elapsed) {
  const auto left = std::max(decision.walltime - elapsed, Seconds{0});
  return seconds_in(decision.predicted_run != nullptr ? std::min(decision.predicted_run->rest_after(elapsed), left)
                                                      : left);
}

// When the running jobs will free their processors.
class FreeProcessors {
 public:
  FreeProcessors(const Snapshot& cluster, const Plan& plan) : idle_{cluster.nodes().procs_in_service()} {
    for (JobIndex index = 0; index < plan.decisions.size(); ++index) {
      const auto& job = cluster.job(index);
      const auto& decision = plan.decisions[index];
      const bool runs = holds_nodes(job.state);
      if (!runs && !is<Starts, StartSent>(decision.verdict)) continue;
      const auto elapsed = runs ? time_run(job, decision.record.get(), plan.now) : Seconds{0};
      const auto& [left, procs] = ends_.emplace_back(time_to_run(decision, elapsed), job.procs());
      idle_ -= procs;
      work_ += left * static_cast<double>(procs);
    }
    std::ranges::sort(ends_);
    for (Amount free = idle_; auto& [left, procs] : ends_) procs = free += procs;
  }

  // In processor-seconds.
  [[nodiscard]] double work_left() const { return work_; }
  [[nodiscard]] double seconds_until_free(Amount procs) const {
    if (procs <= idle_ || ends_.empty()) return 0;
    const auto enough = std::ranges::lower_bound(ends_, procs, {}, &End::second);
    return (enough != ends_.end() ? *enough : ends_.back()).first;
  }

 private:
  using End = std::pair<double, Amount>;  // the seconds from now, and how many processors are free by then

  Amount idle_;
  double work_ = 0;
  std::vector<End> ends_;
};

}  // namespace

double to_log_time(double seconds) { return std::log((std::max(seconds, 0.0) + log_time_floor) / log_time_unit); }

Seconds from_log_time(double log_time) {
  const double seconds = (std::exp(log_time) * log_time_unit) - log_time_floor;
  return Seconds{std::llround(std::clamp(seconds, 0.0, seconds_in(forever)))};
}

bool has_start_range(const Decision& decision) {
  if (decision.record && decision.record->deferral) return false;
  if (const auto* over = std::get_if<OverLimit>(&decision.verdict)) return over->level == LimitLevel::soft;
  if (const auto* lacks = std::get_if<NoFreeResources>(&decision.verdict))
    return lacks->cause != NoFreeResources::Cause::unforeseeable;
  return is_eligible(decision.verdict);
}

void for_each_waiting_job(const Snapshot& cluster, const Plan& plan,
                          const std::function<void(JobIndex, const WaitFeatures&)>& visit) {
  const FreeProcessors free{cluster, plan};
  const auto all_procs = static_cast<double>(std::max<Amount>(cluster.nodes().procs_in_service(), 1));
  const auto time = [](double seconds) { return to_log_time(seconds) / 2; };
  std::optional<Instant> first_reservation;
  double work_ahead = 0;
  double jobs_ahead = 0;
  for (const auto index : plan.queue) {
    const auto& decision = plan.decisions[index];
    if (!has_start_range(decision)) continue;
    const auto* reserved = std::get_if<Reserved>(&decision.verdict);
    if (reserved != nullptr && !first_reservation) first_reservation = reserved->start;
    const auto procs = std::max<Amount>(cluster.job(index).procs(), 1);
    const double run = time_to_run(decision, Seconds{0});
    const double gap =
        time(seconds_in((reserved != nullptr ? reserved->start : first_reservation.value_or(plan.now)) - plan.now));
    const double ahead = time(work_ahead / all_procs);
    const double until_free = time(free.seconds_until_free(procs));
    // Each feature is scaled to lie mostly between -2 and 2.
    visit(index, {1, ahead, time(free.work_left() / all_procs), until_free, reserved != nullptr ? 1.0 : 0.0,
                  reserved != nullptr ? gap : 0, reserved != nullptr ? 0 : gap,
                  (std::log(static_cast<double>(procs) / all_procs) + 3) / 2, time(seconds_in(decision.walltime)),
                  time(run), std::log1p(seconds_in(decision.eligible_time) / 900) / 2, std::log1p(jobs_ahead) / 2,
                  ahead * until_free / 2});
    work_ahead += run * static_cast<double>(procs);
    ++jobs_ahead;
  }
}

}  // namespace lanai

#include "sched/forecast.hpp"
#include "config/config.hpp"

#include <algorithm>

namespace lanai {
namespace {

// Placing a job examines every node, so the larger the cluster, the fewer jobs are placed.
std::size_t max_jobs_to_place(std::size_t nodes) {
  constexpr std::size_t looks = 5'000'000;
  return std::clamp<std::size_t>(looks / std::max<std::size_t>(nodes, 1), 100, 5000);
}

double work_of(const Demand& demand) {
  return static_cast<double>(demand.procs) * static_cast<double>(demand.time.count());
}

}  // namespace

bool can_forecast(const Verdict& verdict) {
  if (const auto* over = std::get_if<OverLimit>(&verdict)) return over->level == LimitLevel::soft;
  return (is_eligible(verdict) && !is<Reserved>(verdict)) || is<OutsidePeriod>(verdict);
}

Forecast::Forecast(const Snapshot& cluster, const Config& config, const Inventory& inventory, const Plan& plan, By by)
    : by_{by},
      replay_{cluster, config, inventory, plan,
              by == By::walltime
                  ? PlanReplay::Setup{}
                  : PlanReplay::Setup{.without = {TimedAllocation::Kind::reserved}, .as_expected = true}},
      left_to_place_{max_jobs_to_place(cluster.nodes().size())},
      last_start_{plan.now} {
  procs_in_service_ = static_cast<double>(inventory.nodes().procs_in_service());
  for (const auto& each : replay_.allocations) {
    if (each.kind != TimedAllocation::Kind::present || replay_.runs(each))
      count(each.job, replay_.demand_of(each), each.time.end);
  }
}

StartForecast Forecast::of(JobIndex job) {
  const auto& plan = replay_.plan;
  for (; !forecasts_.contains(job) && next_ < plan.queue.size(); ++next_) {
    const auto each = plan.queue[next_];
    const auto& decision = plan.decisions[each];
    const bool is_moved = by_ == By::expectation && is<Reserved, Preempts>(decision.verdict);
    if ((!can_forecast(decision.verdict) && !is_moved) || (decision.record && decision.record->deferral)) continue;
    forecasts_.emplace(each, left_to_place_ > 0 ? place(each) : estimate_roughly(each));
  }
  const auto found = forecasts_.find(job);
  return found != forecasts_.end() ? found->second : StartForecast{};
}

void Forecast::count(JobIndex job, const Demand& demand, Instant end) {
  work_ahead_ += work_of(demand);
  for (const auto& throttle : replay_.policy_of(job).limits.running) {
    if (!throttle.charged) continue;
    auto& counter = limit_usage_[throttle.counter];
    counter.usage +=
        counter.ends.emplace(end, replay_.policies.usage.amount(throttle.limit_key.measure, demand))->second;
  }
}

std::optional<Instant> Forecast::within_limits_from(JobIndex job, const Demand& demand) {
  auto from = replay_.config.backfill.policy.value == BackfillPolicy::none ? last_start_ : replay_.plan.now;
  for (const auto& throttle : replay_.policy_of(job).limits.running) {
    const auto allowance =
        throttle.limit.value.hard - replay_.policies.usage.amount(throttle.limit_key.measure, demand);
    if (allowance < 0) return std::nullopt;
    if (throttle.limit.value.hard == unlimited) continue;
    auto& counter = limit_usage_[throttle.counter];
    for (; counter.usage > allowance; counter.ends.erase(counter.ends.begin())) {
      counter.since = std::max(counter.since, counter.ends.begin()->first);
      counter.usage -= counter.ends.begin()->second;
    }
    from = std::max(from, counter.since);
  }
  return from;
}

Seconds Forecast::length_of(JobIndex job, Seconds walltime) const {
  return by_ == By::walltime ? planned_length(replay_.cluster.job(job), walltime)
                             : std::min(walltime, replay_.plan.decisions[job].predicted_run->mean());
}

// The job must fit for its whole walltime, however soon it is predicted to end.
StartForecast Forecast::place(JobIndex job) {
  --left_to_place_;
  const auto& data = replay_.cluster.job(job);
  const auto& shape = replay_.shape_of(job);
  const Demand demand{&data.request, shape.procs, replay_.asked_walltime(job)};
  const auto from = within_limits_from(job, demand);
  const auto found = from ? replay_.earliest_permitted(shape, demand.time, replay_.policy_of(job).periods,
                                                       planned_length(data, demand.time), {}, *from)
                          : std::nullopt;
  if (!found || found->start >= replay_.plan.now + forever) return {};
  const auto& inventory = replay_.node_table.inventory();
  const Window time{found->start, found->start + length_of(job, inventory.walltime_on(found->allocation, demand.time))};
  replay_.occupancy.take({data, replay_.access_of(job), found->allocation}, time);
  count(job, demand, time.end);
  last_start_ = std::max(last_start_, time.start);
  return {time.start, inventory.partition_of(found->allocation)};
}

StartForecast Forecast::estimate_roughly(JobIndex job) {
  const auto& data = replay_.cluster.job(job);
  const Demand demand{&data.request, data.procs(), length_of(job, replay_.asked_walltime(job))};
  const auto from = within_limits_from(job, demand);
  if (!from) return {};
  const double wait = std::min(work_ahead_ / std::max(procs_in_service_, 1.0), static_cast<double>(forever.count()));
  const auto start = replay_.calendar.first_start(
      replay_.policy_of(job).periods, std::max(*from, replay_.plan.now + Seconds{static_cast<Seconds::rep>(wait)}),
      demand.time);
  if (!start) return {};
  count(job, demand, *start + demand.time);
  return {start, {}, true};
}

}  // namespace lanai

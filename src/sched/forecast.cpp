#include "sched/forecast.hpp"

#include <algorithm>

namespace lanai {
namespace {

// Placing a job examines every node, so the larger the cluster, the fewer jobs are placed.
std::size_t most_to_place(std::size_t nodes) {
  constexpr std::size_t looks = 5'000'000;
  return std::clamp<std::size_t>(looks / std::max<std::size_t>(nodes, 1), 100, 5000);
}

double work_of(const Demand& demand) {
  return static_cast<double>(demand.procs) * static_cast<double>(demand.time.count());
}

}  // namespace

bool is_foreseeable(const Verdict& verdict) {
  if (const auto* over = std::get_if<OverLimit>(&verdict)) return over->level == LimitLevel::soft;
  return is_eligible(verdict) && !is<Reserved>(verdict);
}

Forecast::Forecast(const Snapshot& cluster, const Config& config, const Inventory& inventory, const Plan& plan, By by)
    : by_{by},
      stage_{cluster, config, inventory, plan,
             by == By::walltime ? PlanReplay::Setup{}
                                : PlanReplay::Setup{.without = {Engagement::Kind::reserved}, .as_expected = true}},
      left_to_place_{most_to_place(cluster.nodes().size())},
      last_start_{plan.now} {
  procs_in_service_ = static_cast<double>(inventory.nodes().procs_in_service());
  for (const auto& each : stage_.engagements) {
    if (each.kind != Engagement::Kind::present || stage_.runs(each))
      count(each.job, stage_.demand_of(each), each.time.end);
  }
}

Prospect Forecast::of(JobIndex job) {
  const auto& plan = stage_.plan;
  for (; !prospects_.contains(job) && next_ < plan.queue.size(); ++next_) {
    const auto each = plan.queue[next_];
    const auto& decision = plan.decisions[each];
    const bool is_moved = by_ == By::expectation && is<Reserved, Preempts>(decision.verdict);
    if ((!is_foreseeable(decision.verdict) && !is_moved) || (decision.record && decision.record->deferral)) continue;
    prospects_.emplace(each, left_to_place_ > 0 ? place(each) : guess(each));
  }
  const auto found = prospects_.find(job);
  return found != prospects_.end() ? found->second : Prospect{};
}

void Forecast::count(JobIndex job, const Demand& demand, Instant end) {
  work_ahead_ += work_of(demand);
  for (const auto& throttle : stage_.terms_of(job).limits.running) {
    if (!throttle.charged) continue;
    auto& gauge = gauges_[throttle.reading];
    gauge.reading += gauge.ends.emplace(end, stage_.terms.usage.amount(throttle.meter.measure, demand))->second;
  }
}

std::optional<Instant> Forecast::within_limits_from(JobIndex job, const Demand& demand) {
  auto from = stage_.config.backfill.policy.value == BackfillPolicy::none ? last_start_ : stage_.plan.now;
  for (const auto& throttle : stage_.terms_of(job).limits.running) {
    const auto room = throttle.limit.value.hard - stage_.terms.usage.amount(throttle.meter.measure, demand);
    if (room < 0) return std::nullopt;
    if (throttle.limit.value.hard == unlimited) continue;
    auto& gauge = gauges_[throttle.reading];
    for (; gauge.reading > room; gauge.ends.erase(gauge.ends.begin())) {
      gauge.since = std::max(gauge.since, gauge.ends.begin()->first);
      gauge.reading -= gauge.ends.begin()->second;
    }
    from = std::max(from, gauge.since);
  }
  return from;
}

Seconds Forecast::length_of(JobIndex job, Seconds walltime) const {
  return by_ == By::walltime ? walltime : std::min(walltime, stage_.plan.decisions[job].expected);
}

// The job must fit for its whole walltime, however soon it is predicted to end.
Prospect Forecast::place(JobIndex job) {
  --left_to_place_;
  const auto& data = stage_.cluster.job(job);
  const auto& shape = stage_.shape_of(job);
  const Demand demand{&data.request, shape.procs, stage_.asked_walltime(job)};
  const auto from = within_limits_from(job, demand);
  const auto found = from ? stage_.finder.earliest(shape, demand.time, {}, *from) : std::nullopt;
  if (!found || found->start >= stage_.plan.now + forever) return {};
  const auto& inventory = stage_.machine.inventory();
  const Window time{found->start, found->start + length_of(job, inventory.walltime_on(found->allocation, demand.time))};
  stage_.occupancy.take({data, stage_.access_of(job), found->allocation}, time);
  count(job, demand, time.end);
  last_start_ = std::max(last_start_, time.start);
  return {time.start, inventory.partition_of(found->allocation)};
}

Prospect Forecast::guess(JobIndex job) {
  const auto& data = stage_.cluster.job(job);
  const Demand demand{&data.request, data.procs(), length_of(job, stage_.asked_walltime(job))};
  const auto from = within_limits_from(job, demand);
  if (!from) return {};
  const double wait = std::min(work_ahead_ / std::max(procs_in_service_, 1.0), static_cast<double>(forever.count()));
  const auto start = std::max(*from, stage_.plan.now + Seconds{static_cast<Seconds::rep>(wait)});
  count(job, demand, start + demand.time);
  return {start, {}, true};
}

}  // namespace lanai

#include "sched/plan_replay.hpp"

namespace lanai {
namespace {

// A resumption that has been sent cannot be left out like a plan, because the server may have carried it out.
bool is_being_resumed(const JobRecord* record) {
  return record != nullptr && record->intervention && record->intervention->action == JobAction::resume &&
         record->intervention->is_pending();
}

}  // namespace

PlanReplay::PlanReplay(const Snapshot& replayed_cluster, const Config& replayed_config, const Inventory& inventory,
                       const Plan& replayed_plan, const Setup& setup)
    : PlanningContext{replayed_cluster, replayed_config, inventory,
                      setup.reservations ? setup.reservations : replayed_plan.reservations, setup.resources},
      cluster{replayed_cluster},
      config{replayed_config},
      plan{replayed_plan},
      next_reservation_{next_start_of(node_table.reservations(), plan.now)} {
  occupancy.restart(plan.now);
  for (JobIndex index = 0; index < plan.decisions.size(); ++index) {
    const auto& job = cluster.job(index);
    const auto& decision = plan.decisions[index];
    const auto* allocation = present_allocation(job, decision.record.get());
    if (allocation == nullptr || setup.without.has(TimedAllocation::Kind::present)) continue;
    const auto length = setup.ignores_soft_walltimes
                            ? decision.walltime
                            : planned_length(job, decision.walltime, time_run(job, decision.record.get(), plan.now));
    auto end = expected_end(job, decision.record.get(), length, config, plan.now);
    end = plan.now + walltime_within(node_table.reservation_window(job.request), end - plan.now, plan.now);
    if (setup.as_expected)
      end =
          std::min(end, plan.now + decision.predicted_run->rest_after(time_run(job, decision.record.get(), plan.now)));
    allocations.push_back({TimedAllocation::Kind::present, index, allocation, {plan.now, end}});
    occupancy.occupy({job, access_of(index), *allocation}, end);
  }
  occupancy.take_unusable(plan.troubled_nodes, cluster);
  for (JobIndex index = 0; index < plan.decisions.size(); ++index) {
    auto planned = plan_for(index);
    if (!planned || setup.without_plan_of == index) continue;
    if (setup.without.has(planned->kind) && !is_being_resumed(plan.decisions[index].record.get())) continue;
    if (setup.as_expected)
      planned->time.end =
          std::min(planned->time.end, planned->time.start + plan.decisions[index].predicted_run->mean());
    allocations.push_back(*planned);
    const auto portion =
        planned->kind == TimedAllocation::Kind::resuming ? Occupant::Portion::released : Occupant::Portion::all;
    occupancy.take({cluster.job(index), access_of(index), *planned->allocation, portion}, planned->time);
  }
}

std::optional<TimedAllocation> PlanReplay::plan_for(JobIndex job) const {
  using enum TimedAllocation::Kind;
  const auto& decision = plan.decisions[job];
  const auto from = [&](Instant start) {
    return Window{start, start + planned_length(cluster.job(job), decision.walltime)};
  };
  if (const auto* starts = std::get_if<Starts>(&decision.verdict))
    return TimedAllocation{starting, job, &starts->allocation, from(plan.now)};
  if (const auto* preempts = std::get_if<Preempts>(&decision.verdict))
    return TimedAllocation{reserved, job, &preempts->allocation, from(plan.now)};
  if (const auto* reservation = std::get_if<Reserved>(&decision.verdict))
    return TimedAllocation{reserved, job, &reservation->allocation, from(reservation->start)};
  const auto* resumption = std::get_if<AwaitsResumption>(&decision.verdict);
  if (resumption == nullptr) return std::nullopt;
  const auto* record = decision.record.get();
  const auto left = time_left(cluster.job(job), record, decision.walltime, config, plan.now);
  return TimedAllocation{
      resuming, job, present_allocation(cluster.job(job), record), {resumption->start, resumption->start + left}};
}

Demand PlanReplay::demand_of(const TimedAllocation& timed) const {
  return {&cluster.job(timed.job).request, procs_of(*timed.allocation), timed.time.length()};
}

bool PlanReplay::runs(const TimedAllocation& timed) const {
  if (timed.kind == TimedAllocation::Kind::present) return cluster.job(timed.job).state != JobState::suspended;
  return timed.time.start <= plan.now;
}

void PlanReplay::charge_usage() {
  for (const auto& each : allocations) {
    if (runs(each)) policies.usage.charge(policy_of(each.job).limits.running, demand_of(each));
  }
}

}  // namespace lanai

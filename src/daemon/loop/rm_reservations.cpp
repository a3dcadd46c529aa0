#include "daemon/loop/rm_reservations.hpp"

#include "explain/reports/reservations.hpp"
#include "explain/wording/limits.hpp"
#include "explain/wording/phrases.hpp"
#include "sched/reservations/reservation_manager.hpp"

namespace lanai {

namespace {

// The plan's reservations, and also those periods of standing reservations that overlap the window but lie beyond their
// DEPTH. Every period recurs within a week, so eight days of the window are enough.
std::shared_ptr<const Reservations> reservations_during(Window window, const View& view) {
  using std::chrono::days;
  auto all = *view.plan().reservations;
  ReservationManager manager{view.config(), view.inventory()};
  for (auto day = window.start; day < std::min(window.end, window.start + days{8}) + days{1}; day += days{1}) {
    for (const auto& period : *manager.reservations_at(view.cluster(), {}, day).reservations) {
      const auto is_same = [&](const Reservation& known) {
        return known.key() == period.key() && known.window == period.window;
      };
      if (period.standing && period.window.start > view.plan().now && period.window.overlaps(window) &&
          std::ranges::none_of(all, is_same))
        all.push_back(period);
    }
  }
  return std::make_shared<const Reservations>(std::move(all));
}

// Counts against the limits the jobs that will still run in the window, and the owner's other reservations in it.
void charge_use_during(Window window, Name owner, std::span<const Throttle> owners_limits, PlanReplay& replay) {
  for (const auto& each : replay.allocations) {
    if (each.time.overlaps(window) && !replay.cluster.job(each.job).request.needs_reservation)
      replay.policies.usage.charge(replay.policy_of(each.job).limits.running, replay.demand_of(each));
  }
  for (const auto& other : *replay.plan.reservations) {
    if (!other.is_made_by_rm() || other.rules.owner.value_or(Credential{}).name != owner ||
        !other.window.overlaps(window))
      continue;
    Request request;
    for (const auto& [name, tasks] : other.nodes) {
      const auto node = replay.cluster.nodes().find(name);
      if (!node) continue;
      auto& group = request.groups.emplace_back(TaskGroup{.by_node = true});
      group.each = {{resource::procs, procs_held(other, tasks, replay.cluster.nodes()[*node])}};
    }
    replay.policies.usage.charge(owners_limits, {&request, request.procs(), other.window.length()});
  }
}

// A reservation may have what maui.cfg allows one job of its owner. Returns the rule that it breaks, or an empty
// string.
std::string broken_policy(const Job& wanted, const Demand& demand, Window window, PlanReplay& replay) {
  const auto& policy = replay.policies.of(wanted);
  for (const auto* rule : policy.blockers) {
    const bool covers = !rule->only_listed_jobs || contains(wanted.request.constraints->subject_to, rule->name);
    if (covers && (!rule->period || rule->period->overlaps(window)))
      return fmt::format("{}, which Lanai does not apply", rule->origin.setting.view());
  }
  for (const auto* bounds : {&policy.limits.bounds, &policy.limits.system_bounds}) {
    if (const auto over = replay.policies.usage.check(*bounds, demand))
      return "it is more than one job may have (" + cite(over->origin) + ")";
  }
  auto limits = policy.limits.running;
  std::erase_if(limits, [](const Throttle& each) { return each.limit_key.manager.has_value(); });
  charge_use_during(window, wanted.credentials.user, limits, replay);
  const auto over = replay.policies.usage.check(limits, demand, LimitLevel::hard);
  return over ? fmt::format("it {} ({})", limit_in_mauis_words(*over), cite(over->origin)) : "";
}

}  // namespace

RmReply place_rm_reservation(const Job& wanted, const View& view) {
  if (!wanted.unreadable.empty()) return {wanted.unreadable};
  const auto now = view.plan().now;
  const auto asked = wanted.earliest_start.value_or(now);
  const Window window{std::max(asked, now), asked + wanted.walltime.value_or(Seconds{})};
  if (window.length() <= Seconds{0}) return {"its time is past"};
  PlanReplay::Setup setup{.without = {TimedAllocation::Kind::starting, TimedAllocation::Kind::reserved},
                          .reservations = reservations_during(window, view)};
  for (const auto& group : wanted.request.groups) {
    for (const auto& [name, amount] : group.each) setup.resources.push_back(name);
  }
  PlanReplay replay{view.cluster(), view.config(), view.inventory(), view.plan(), setup};
  const Access access{.queue = queue_of(view.cluster().queues(), wanted.credentials),
                      .partitions = replay.accesses.of(replay.policies.of(wanted), wanted.request).partitions,
                      .manager = wanted.credentials.manager};
  const auto& shape = replay.shapes.of(std::make_shared<const Job>(wanted), access);
  if (shape.layouts.empty()) return {"its owner may use no partition (PLIST)"};
  if (auto broken = broken_policy(wanted, {&wanted.request, shape.procs, window.length()}, window, replay);
      !broken.empty())
    return {std::move(broken)};
  auto found = replay.allocator.earliest(shape, window.length(), {}, window.start);
  if (!found) return {"the nodes that its owner may use could not give that at any time"};
  if (found->start > window.start) return {"there is no room for it until " + format_time_near(found->start, now)};
  return {"", std::move(found->allocation)};
}

}  // namespace lanai

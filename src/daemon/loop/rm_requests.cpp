#include "daemon/loop/rm_requests.hpp"

#include "base/error.hpp"
#include "daemon/loop/job_command.hpp"
#include "explain/reports/reservations.hpp"
#include "explain/wording/limits.hpp"
#include "explain/wording/phrases.hpp"
#include "sched/policy/interventions.hpp"
#include "sched/reservations/reservation_manager.hpp"

namespace lanai {

namespace {

// The plan's reservations, with the periods of standing ones that are beyond their DEPTH and bear on the window. All
// periods recur within a week.
std::shared_ptr<const Reservations> reservations_during(Window window, const View& view) {
  using std::chrono::days;
  auto all = *view.plan().reservations;
  ReservationManager calendar{view.config(), view.inventory()};
  for (auto day = window.start; day < std::min(window.end, window.start + days{8}) + days{1}; day += days{1}) {
    for (const auto& period : *calendar.consult(view.cluster(), {}, day).reservations) {
      const auto is_same = [&](const Reservation& known) {
        return known.key() == period.key() && known.window == period.window;
      };
      if (period.standing && period.window.start > view.plan().now && period.window.meets(window) &&
          std::ranges::none_of(all, is_same))
        all.push_back(period);
    }
  }
  return std::make_shared<const Reservations>(std::move(all));
}

// Counts what will still run in the window, and the owner's other reservations in it.
void charge_use_during(Window window, Name owner, std::span<const Throttle> owners_limits, PlanReplay& stage) {
  for (const auto& each : stage.engagements) {
    if (each.time.meets(window) && !stage.cluster.job(each.job).request.needs_reservation)
      stage.terms.usage.charge(stage.terms_of(each.job).limits.running, stage.demand_of(each));
  }
  for (const auto& other : *stage.plan.reservations) {
    if (!other.is_managers() || other.rules.owner.value_or(Credential{}).name != owner || !other.window.meets(window))
      continue;
    Request request;
    for (const auto& [name, tasks] : other.nodes) {
      const auto node = stage.cluster.nodes().find(name);
      if (!node) continue;
      auto& group = request.groups.emplace_back(TaskGroup{.by_node = true});
      group.each = {{resource::procs, procs_held(other, tasks, stage.cluster.nodes()[*node])}};
    }
    stage.terms.usage.charge(owners_limits, {&request, request.procs(), other.window.length()});
  }
}

// A reservation is held to what maui.cfg allows one job of its owner's. Empty if it keeps all of that.
std::string broken_policy(const Job& wanted, const Demand& demand, Window window, PlanReplay& stage) {
  const auto& terms = stage.terms.of(wanted);
  for (const auto* rule : terms.blockers) {
    const bool covers = !rule->only_listed_jobs || contains(wanted.request.constraints->subject_to, rule->name);
    if (covers && (!rule->period || rule->period->meets(window)))
      return fmt::format("{}, which Lanai does not apply", rule->origin.setting.view());
  }
  for (const auto* bounds : {&terms.limits.bounds, &terms.limits.system_bounds}) {
    if (const auto over = stage.terms.usage.check(*bounds, demand))
      return "it is more than one job may have (" + cite(over->origin) + ")";
  }
  auto limits = terms.limits.running;
  std::erase_if(limits, [](const Throttle& each) { return each.meter.manager.has_value(); });
  charge_use_during(window, wanted.credentials.user, limits, stage);
  const auto over = stage.terms.usage.check(limits, demand, LimitLevel::hard);
  return over ? fmt::format("it {} ({})", limit_in_mauis_words(*over), cite(over->origin)) : "";
}

}  // namespace

RmReply rule_on_reservation(const Job& wanted, const View& view) {
  if (!wanted.unreadable.empty()) return {wanted.unreadable};
  const auto now = view.plan().now;
  const auto asked = wanted.earliest_start.value_or(now);
  const Window window{std::max(asked, now), asked + wanted.walltime.value_or(Seconds{})};
  if (window.length() <= Seconds{0}) return {"its time is past"};
  PlanReplay::Setup setup{.without = {Engagement::Kind::starting, Engagement::Kind::reserved},
                          .reservations = reservations_during(window, view)};
  for (const auto& group : wanted.request.groups) {
    for (const auto& [name, amount] : group.each) setup.resources.push_back(name);
  }
  PlanReplay stage{view.cluster(), view.config(), view.inventory(), view.plan(), setup};
  const Access access{.queue = queue_of(view.cluster().queues(), wanted.credentials),
                      .partitions = stage.accesses.of(stage.terms.of(wanted), wanted.request).partitions,
                      .manager = wanted.credentials.manager};
  const auto& shape = stage.shapes.of(std::make_shared<const Job>(wanted), access);
  if (shape.layouts.empty()) return {"its owner may use no partition (PLIST)"};
  if (auto broken = broken_policy(wanted, {&wanted.request, shape.procs, window.length()}, window, stage);
      !broken.empty())
    return {std::move(broken)};
  auto found = stage.finder.earliest(shape, window.length(), {}, window.start);
  if (!found) return {"the nodes that its owner may use could not give that at any time"};
  if (found->start > window.start) return {"there is no room for it until " + format_time_near(found->start, now)};
  return {"", std::move(found->allocation)};
}

bool may_resume(const std::string& id, const View& view, const SchedulerState& state) {
  const auto index = view.cluster().find_job(id);
  if (!index) return false;
  const auto& record = view.record(*index);
  const auto& last = record.intervention;
  const bool is_ours = last && last->explains_suspension() &&
                       (last->act == JobAction::suspend || last->cause != Intervention::Cause::command);
  if (is_ours || !may_intervene(record, view.plan().now)) return false;
  try {
    prepare({view.cluster().jobs()[*index], JobAction::resume}, view, state, view.plan().now);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace lanai

#include "daemon/loop/job_command.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "explain/standing.hpp"
#include "explain/wording/interventions.hpp"
#include "explain/wording/limits.hpp"
#include "explain/wording/pending_reason.hpp"
#include "explain/wording/phrases.hpp"

namespace lanai {
namespace {

void require_state(const View& view, JobIndex index, bool is_fit, std::string_view wanted) {
  if (is_fit) return;
  throw Error{"job '{}' is in state '{}'  (state must be {})", view.job(index).short_id(), maui_state(view, index),
              wanted};
}

// The pass's own starts have not been sent, and so take no room.
PlanReplay::Setup setup_for(JobIndex index, bool ignores_reservations) {
  using enum Engagement::Kind;
  PlanReplay::Setup setup{.without = {starting}, .without_plan_of = index};
  if (ignores_reservations) {
    setup.without.add({reserved, resuming});
    setup.reservations = std::make_shared<const Reservations>();
  }
  return setup;
}

void require_permission(const View& view, JobIndex index, const ManualStart& wish) {
  const auto& verdict = view.decision(index).verdict;
  require_state(view, index, view.job(index).state == JobState::queued && !is<StartSent>(verdict), "idle");
  if (view.record(index).held() || is<Unreadable, AwaitsJob>(verdict))
    throw Error{"job cannot run  ({})", brief(view, index)};
  if (wish.ignores_policies || is_eligible(verdict) ||
      is<Starts, Preempts, OverLimit, NeverFits, SchedulingOff>(verdict))
    return;
  throw Error{"job cannot run  (rejected by policy: {}); runjob -f overrides that", brief(view, index)};
}

std::shared_ptr<const Job> narrowed(Job job, const ManualStart& wish) {
  auto& wishes = job.request.constraints.edit();
  if (!wish.hosts.empty()) wishes.hosts = wish.hosts;
  if (!wish.partition.empty()) wishes.partitions = {wish.partition};
  wishes.other_widths.clear();
  if (wish.ignores_reservations) job.request.needs_reservation = false;
  return std::make_shared<const Job>(std::move(job));
}

Allocation place_by_order(const View& view, JobIndex index, const ManualStart& wish) {
  require_permission(view, index, wish);
  PlanReplay stage{view.cluster(), view.config(), view.inventory(), view.plan(),
                   setup_for(index, wish.ignores_reservations)};
  const auto job = narrowed(view.job(index), wish);
  const auto& terms = stage.terms_of(index);
  auto access = stage.access_of(index);
  if (wish.ignores_policies) access.partitions = view.inventory().partitions();
  if (wish.ignores_reservations) access.flags.remove(Flag::in_reservation);
  if (!wish.hosts.empty()) access.flags.remove(Flag::ignore_hosts);
  const auto& shape = stage.shapes.of(job, access);
  const auto walltime = stage.asked_walltime(index);
  stage.charge_usage();
  const auto over =
      stage.terms.usage.check(terms.limits.running, {&job->request, shape.procs, walltime}, LimitLevel::hard);
  if (over && !wish.ignores_policies)
    throw Error{"job cannot run  (rejected by policy: {}); runjob -f overrides that", name_limit(*over)};
  if (auto found = stage.finder.place_now(shape, walltime, {}, [](const Layout&) { return true; })) return *found;
  const auto idle = stage.occupancy.timeline().idle_procs();
  if (idle < shape.procs)
    throw Error{"job cannot run  (insufficient idle procs:  {} needed  {} available)", shape.procs, idle};
  throw Error{"job cannot run  (too few of the idle processors suit it{}); see checkjob -v",
              wish.ignores_reservations ? "" : ", or are free of reservations, which runjob -x overrides"};
}

void require_room_to_resume(const View& view, JobIndex index) {
  PlanReplay stage{view.cluster(), view.config(), view.inventory(), view.plan(), setup_for(index, true)};
  const auto& job = view.job(index);
  const auto now = view.plan().now;
  const Occupant occupant{job, stage.access_of(index), *present_allocation(job, &view.record(index)),
                          Occupant::Portion::procs};
  if (stage.occupancy.first_opening(occupant, {now, now + Seconds{1}}) == now) return;
  throw Error{"job '{}' cannot be resumed while its processors on {} are in use", job.short_id(),
              nodes_of(job.allocation)};
}

void require_fit_for(JobAction act, const View& view, JobIndex index) {
  const auto state = view.job(index).state;
  if (act == JobAction::cancel) {
    require_state(view, index, state != JobState::finished, "unfinished");
  } else if (act == JobAction::resume) {
    require_state(view, index, state == JobState::suspended, "suspended");
    require_room_to_resume(view, index);
  } else {
    require_state(view, index, state == JobState::running, "running");
  }
}

// The records of the running jobs of an array that is being cancelled say who cancelled them.
void note_in_running_jobs(const Job& array, Intervention intervention, const View& view, const SchedulerState& state,
                          StateUpdate& changes) {
  for (const auto& job : view.cluster().jobs()) {
    if (!holds_nodes(job->state) || array_id_of(job->id) != array.id) continue;
    auto record = state.draft(job->id, job->created);
    intervention.start_count = job->start_count;
    record.intervention = intervention;
    changes.put(job->id, std::move(record));
  }
}

}  // namespace

PreparedJobCommand prepare(const JobCommand& order, const View& view, const SchedulerState& state, Instant now) {
  const auto index = view.cluster().find_job(order.job->id);
  if (!index || view.job(*index).created != order.job->created)
    throw Error{"cannot locate job '{}'", order.job->short_id()};
  const auto& job = view.cluster().jobs()[*index];
  auto record = state.draft(job->id, job->created);
  PreparedJobCommand prepared;
  auto& audit_record =
      prepared.changes.audit_records.emplace_back(AuditRecord{now, order.audit_record.user, order.audit_record.host});
  if (const auto* wish = std::get_if<ManualStart>(&order.wish)) {
    const auto allocation = place_by_order(view, *index, *wish);
    record.start = {now, allocation, job->start_count};
    prepared.call = StartJob{job, allocation};
    audit_record.what = fmt::format("asked for job {} to be started on {}{}{}", job->id, nodes_of(allocation),
                                    wish->ignores_policies ? ", despite policies" : "",
                                    wish->ignores_reservations ? " and reservations" : "");
  } else {
    const auto act = std::get<JobAction>(order.wish);
    require_fit_for(act, view, *index);
    const Intervention intervention{.act = act,
                                    .cause = Intervention::Cause::command,
                                    .at = now,
                                    .subject = audit_record.user,
                                    .start_count = job->start_count};
    prepared.call = act_on(job, intervention, record.intervention);
    record.intervention = intervention;
    if (job->state == JobState::array_parent) note_in_running_jobs(*job, intervention, view, state, prepared.changes);
    audit_record.what = fmt::format("asked for job {} to be {}", job->id, past_of(act));
  }
  prepared.changes.put(job->id, std::move(record));
  return prepared;
}

}  // namespace lanai

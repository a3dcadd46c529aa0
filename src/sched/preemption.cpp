#include "sched/preemption.hpp"

#include <algorithm>
#include <ranges>

#include "sched/policy/grants.hpp"
#include "sched/policy/interventions.hpp"

namespace lanai {
namespace {

bool is_on_any_of(const Allocation& allocation, const NodeSet& nodes, const NodeTable& node_table) {
  return std::ranges::any_of(allocation, [&](const NodeAllocation& share) {
    const auto node = node_table.find(share.node);
    return node && nodes.contains(*node);
  });
}

// The job's latest intervention if preemption caused it, otherwise null.
const Intervention* preemption_of(const JobEntry& entry) {
  if (!entry.stored) return nullptr;
  const auto& last = entry.stored->intervention;
  return last && last->cause == Intervention::Cause::preemption ? &*last : nullptr;
}

bool is_owner(const JobEntry& entry, const Reservation& reservation) {
  return reservation.rules.owner && entry.policy->credentials.include(*reservation.rules.owner);
}

}  // namespace

Preemption::Preemption(Planner& planner) : planner_{planner} {
  const auto& reservations = planner.context().node_table.reservations();
  for (std::size_t index = 0; index < reservations.size(); ++index) {
    const auto& each = reservations[index];
    if (each.rules.flags.has(ReservationFlag::owner_preempts) && each.window.contains(planner.now()))
      owned_.push_back(index);
  }
}

bool Preemption::owns_any(JobIndex job) const {
  return std::ranges::any_of(owned_, [&](std::size_t index) {
    return is_owner(planner_.entry(job), planner_.context().node_table.reservations()[index]);
  });
}

// All claims are put in the timeline before any claimant is placed, so that none takes another's nodes. Only hard
// limits are checked: backfill may meanwhile have taken a claimant's user past a soft limit, and that should not waste
// the preemption.
void Preemption::honour_claims(const JobQueue& queue) {
  if (planner_.state().jobs.empty()) return;
  JobQueue claimants;
  for (const auto job : queue) {
    const auto* stored = planner_.entry(job).stored.get();
    if (stored == nullptr || !stored->has_claim || !stored->reservation) continue;
    planner_.reserve(job, {planner_.now(), stored->reservation->allocation});
    claimants.push_back(job);
  }
  for (const auto job : claimants) {
    planner_.cancel_reservation(job);
    if (planner_.is_over_limit(job, LimitLevel::hard) || planner_.try_start(job, false)) continue;
    if (planner_.is_open(job)) preempt_until_fits(job, candidates(job, false, true), {});
  }
}

bool Preemption::try_preempt(JobIndex job, bool in_turn, std::span<const Name> closed) {
  const auto& config = planner_.config();
  const bool displaces_backfill = in_turn && config.backfill.policy.value == BackfillPolicy::preempt;
  if (!config.preemption.value || (!displaces_backfill && !is_preemptor(job))) return false;
  // Later jobs have no higher priority, and so no more possible victims: an earlier failure applies to them too.
  const auto& entry = planner_.entry(job);
  auto& too_long = failed_walltimes_.try_emplace({entry.shape, entry.policy}, Seconds::max()).first->second;
  if (entry.walltime >= too_long) return false;
  if (preempt_until_fits(job, candidates(job, displaces_backfill, false), closed)) return true;
  if (!entry.stored && entry.flags == entry.policy->flags) too_long = entry.walltime;
  return false;
}

std::optional<JobAction> Preemption::leaves_by(JobIndex victim) const {
  if (const auto chosen = chosen_victims_.find(victim); chosen != chosen_victims_.end()) return chosen->second;
  const auto* stored = planner_.entry(victim).stored.get();
  if (stored == nullptr || !stored->intervention || !stored->intervention->is_pending() ||
      stored->intervention->action == JobAction::resume)
    return std::nullopt;
  return stored->intervention->action;
}

// Nullopt if PREEMPTPOLICY is REQUEUE and the job is not rerunnable, unless the site has configured a fallback action.
std::optional<JobAction> Preemption::way_to_preempt(JobIndex victim) const {
  const auto& config = planner_.config();
  const auto& entry = planner_.entry(victim);
  if (config.preemption.value != JobAction::requeue || entry.job->rerunnable || entry.flags.has(Flag::restartable))
    return config.preemption.value;
  return config.preemption_without_rerun ? std::optional{config.preemption_without_rerun->value} : std::nullopt;
}

// To keep jobs from preempting each other for ever, a job that has been preempted spares the job that preempted it, and
// any other preempted job that could preempt it in return.
bool Preemption::can_be_preempted(JobIndex victim, JobIndex job) const {
  const auto& entry = planner_.entry(victim);
  if (entry.state != JobState::running || (entry.stored && !may_intervene(*entry.stored, planner_.now()))) return false;
  if (const auto* own = preemption_of(planner_.entry(job))) {
    const bool could_preempt =
        is_preemptor(victim) || planner_.config().backfill.policy.value == BackfillPolicy::preempt;
    if (own->subject == entry.job->id || (could_preempt && preemption_of(entry) != nullptr)) return false;
  }
  return way_to_preempt(victim).has_value();
}

// The configuration line that lets `job` preempt `victim`: empty for the PREEMPTOR flag, nullopt if it may not.
std::optional<ConfigLocation> Preemption::right_over(JobIndex victim, JobIndex job, bool in_turn) const {
  const auto& ours = planner_.entry(job);
  const auto& theirs = planner_.entry(victim);
  const auto lead = planner_.decision(job).priority - planner_.decision(victim).priority;
  const auto* record = theirs.stored.get();
  const bool backfilled = record != nullptr && record->start && record->start->backfilled;
  if (in_turn && backfilled &&
      (lead > 0 || (lead == 0 && std::pair{ours.wait.began, job} < std::pair{theirs.wait.began, victim}))) {
    return planner_.config().backfill.policy.origin;
  }
  if (!theirs.flags.has(Flag::preemptee) && !theirs.flags.has(Flag::preemptee_over_soft_limit)) return std::nullopt;
  const auto& node_table = planner_.context().node_table;
  for (const auto index : owned_) {
    const auto& reservation = node_table.reservations()[index];
    if (is_owner(ours, reservation) && !is_owner(theirs, reservation) &&
        is_on_any_of(*theirs.allocation, node_table.reserved(index), node_table)) {
      return reservation.rules.origin;
    }
  }
  const bool peer = theirs.flags.has(Flag::preemptor) &&
                    theirs.policy->credentials.qos == ours.policy->credentials.qos &&
                    theirs.policy->credentials.queue == ours.policy->credentials.queue;
  if (!ours.flags.has(Flag::preemptor) || lead < 0 || peer) return std::nullopt;
  return ConfigLocation{};
}

bool Preemption::is_in_the_way(JobIndex victim, JobIndex job) const {
  const auto& shape = *planner_.entry(job).shape;
  const auto& theirs = planner_.entry(victim);
  if (!shape.licences.empty() && !theirs.job->request.constraints->generic.empty()) return true;
  return std::ranges::any_of(shape.layouts, [&](const Layout& layout) {
    return std::ranges::any_of(layout.chunks, [&](const Chunk& chunk) {
      return is_on_any_of(*theirs.allocation, chunk.selection->nodes, planner_.context().node_table);
    });
  });
}

// Jobs that are already leaving come first, then those with the lowest priority per processor. Among equals, the job
// that started last comes first, as it loses the least work.
std::vector<Preemption::Victim> Preemption::candidates(JobIndex job, bool in_turn, bool only_leaving) {
  std::vector<Victim> victims;
  for (const auto other : planner_.active()) {
    if (planner_.entry(other).state == JobState::suspended) continue;
    const auto leaving = leaves_by(other);
    const auto right = leaving || only_leaving ? std::nullopt : right_over(other, job, in_turn);
    if ((leaving || (right && can_be_preempted(other, job))) && is_in_the_way(other, job)) {
      victims.push_back({other, leaving.value_or(way_to_preempt(other).value_or(JobAction::requeue)),
                         leaving.has_value(), right.value_or(ConfigLocation{})});
    }
  }
  std::ranges::sort(victims, {}, [&](const Victim& victim) {
    const auto& entry = planner_.entry(victim.job);
    const double cost = static_cast<double>(planner_.decision(victim.job).priority) /
                        static_cast<double>(std::max<Amount>(entry.procs, 1));
    return std::tuple{!victim.leaving, cost, -to_epoch(entry.wait.ended.value_or(Instant{})), ~victim.job};
  });
  drop_those_within_soft_limits(victims);
  return victims;
}

// PREEMPTSPV makes only as many of a credential's jobs preemptible as bring it back to its soft limit.
void Preemption::drop_those_within_soft_limits(std::vector<Victim>& victims) {
  auto& usage = planner_.context().policies.usage;
  const auto charge = [&](const Victim& victim, Amount sign) {
    const auto& entry = planner_.entry(victim.job);
    usage.charge(entry.policy->limits.running, entry.demand_from(planner_.now()), sign);
  };
  std::erase_if(victims, [&](const Victim& victim) {
    const auto& entry = planner_.entry(victim.job);
    const bool as_backfill = !victim.rule.setting.empty() && victim.rule == planner_.config().backfill.policy.origin;
    const bool outright = victim.leaving || as_backfill || entry.flags.has(Flag::preemptee);
    if (!outright && !usage.is_above_soft_limit(entry.policy->limits.running)) return true;
    charge(victim, -1);
    return false;
  });
  for (const auto& victim : victims) charge(victim, 1);
}

void Preemption::set_aside(const Victim& victim, bool aside) {
  const auto& entry = planner_.entry(victim.job);
  const Occupant occupant{*entry.job, *entry.access, *entry.allocation,
                          victim.action == JobAction::suspend ? Occupant::Portion::procs : Occupant::Portion::all};
  const auto now = planner_.now();
  const Window window{now, chosen_victims_.contains(victim.job)
                               ? std::min(entry.until, now + planner_.config().poll_interval)
                               : entry.until};
  auto& occupancy = planner_.context().occupancy;
  aside ? occupancy.give_back(occupant, window) : occupancy.take(occupant, window);
}

// Removes victims from the timeline in doubling batches until the job fits. Then puts back each victim that the job can
// do without, the most costly first.
bool Preemption::preempt_until_fits(JobIndex job, std::vector<Victim> victims, std::span<const Name> closed) {
  std::size_t aside = 0;
  for (bool fits = false; !fits && aside < victims.size(); fits = planner_.fits_now(job)) {
    for (const auto end = std::min((2 * aside) + 1, victims.size()); aside < end; ++aside)
      set_aside(victims[aside], true);
  }
  victims.erase(victims.begin() + static_cast<std::ptrdiff_t>(aside), victims.end());
  std::vector<Victim> needed;
  const bool fits = planner_.fits_now(job);
  for (const auto& victim : victims | std::views::reverse) {
    set_aside(victim, false);
    if (!fits || planner_.fits_now(job)) continue;
    set_aside(victim, true);
    needed.push_back(victim);
  }
  auto allocation = needed.empty() ? std::nullopt : planner_.place_now(job, closed);
  Preempts preempts;
  for (const auto& victim : needed | std::views::reverse) {
    if (allocation) chosen_victims_.emplace(victim.job, victim.action);
    set_aside(victim, false);
    preempts.victims.push_back(victim.job);
    if (!allocation || victim.leaving) continue;
    const auto rule = victim.rule.setting.empty()
                          ? origin_of(Flag::preemptor, planner_.config(), planner_.entry(job).policy->credentials)
                          : victim.rule;
    planner_.intervene(victim.job, {.action = victim.action, .subject = planner_.cluster().job(job).id, .rule = rule});
  }
  if (!allocation) return false;
  preempts.allocation = std::move(*allocation);
  planner_.await_victims(job, std::move(preempts));
  return true;
}

}  // namespace lanai

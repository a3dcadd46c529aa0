#include "sched/preemption.hpp"

#include <algorithm>
#include <ranges>

#include "sched/job_order.hpp"
#include "sched/policy/enforcement.hpp"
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
  if (!entry.record) return nullptr;
  const auto& last = entry.record->intervention;
  return last && last->cause == Intervention::Cause::preemption ? &*last : nullptr;
}

bool is_owner(const JobEntry& entry, const Reservation& reservation) {
  return reservation.rules.owner && entry.policy->credentials.include(*reservation.rules.owner);
}

bool has_node_out_of_service(const Allocation& allocation, const NodeTable& node_table) {
  return std::ranges::any_of(allocation, [&](const NodeAllocation& share) {
    const auto node = node_table.find(share.node);
    return !node || !node_table.in_service().contains(*node);
  });
}

}  // namespace

Preemption::Preemption(Planner& planner) : planner_{planner} {
  const auto& reservations = planner.context().node_table.reservations();
  for (std::size_t index = 0; index < reservations.size(); ++index) {
    const auto& each = reservations[index];
    if (each.rules.flags.has(ReservationFlag::owner_preempts) && each.window.contains(planner.now()))
      owned_.push_back(index);
  }
  if (!planner.context().policies.order.is_plain()) review_levels();
}

void Preemption::review_levels() {
  lowest_level_.reset();
  for (const auto job : planner_.active()) {
    const auto& entry = planner_.entry(job);
    if (entry.policy->order.preemption == nullptr || entry.state == JobState::suspended) continue;
    const auto level = planner_.rank(job).level = present_level(planner_, job).value;
    lowest_level_ = std::min(lowest_level_.value_or(level), level);
  }
  failed_walltimes_.clear();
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
  if (!planner_.any_waiting_job_has_a_claim()) return;
  JobQueue claimants;
  for (const auto job : queue) {
    const auto* stored = planner_.entry(job).record.get();
    if (stored == nullptr || !stored->has_claim || !stored->reservation) continue;
    planner_.reserve(job, {planner_.now(), stored->reservation->allocation});
    claimants.push_back(job);
  }
  for (const auto job : claimants) {
    planner_.cancel_reservation(job);
    if (planner_.is_over_limit(job, LimitLevel::hard) || planner_.try_start(job, false)) continue;
    if (planner_.is_open(job)) preempt(job, false, true, {});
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
  if (preempt(job, displaces_backfill, false, closed)) return true;
  if (!entry.record && entry.flags == entry.policy->flags && !entry.job->ranking->preempt_targets)
    too_long = entry.walltime;
  return false;
}

std::optional<JobAction> Preemption::leaves_by(JobIndex victim) const {
  if (const auto chosen = chosen_victims_.find(victim); chosen != chosen_victims_.end()) return chosen->second;
  const auto* stored = planner_.entry(victim).record.get();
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
  if (entry.state != JobState::running || (entry.record && !may_intervene(*entry.record, planner_.now()))) return false;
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
  const auto* record = theirs.record.get();
  const bool backfilled = record != nullptr && record->start && record->start->backfilled;
  if (in_turn && backfilled &&
      (lead > 0 || (lead == 0 && std::pair{ours.submitted, job} < std::pair{theirs.submitted, victim}))) {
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

std::optional<Preemption::Victim> Preemption::victim_by_right(JobIndex victim, JobIndex job, bool in_turn) const {
  const auto right = right_over(victim, job, in_turn);
  if (!right || !can_be_preempted(victim, job)) return std::nullopt;
  return Victim{victim, way_to_preempt(victim).value_or(JobAction::requeue), false, *right};
}

// The first of the server's methods, or the one after a method that the server has just refused. When the last has been
// refused too, the job is spared for a while. A PREEMPTPOLICY in maui.cfg replaces the server's methods.
std::optional<JobAction> Preemption::next_method(JobIndex victim) const {
  const auto& entry = planner_.entry(victim);
  const bool is_spared = entry.record && !may_intervene(*entry.record, planner_.now());
  if (!planner_.config().preemption.origin.setting.empty()) return is_spared ? std::nullopt : way_to_preempt(victim);
  const auto methods = methods_for(*entry.policy->order.preemption, *entry.job,
                                   time_run(*entry.job, entry.record.get(), planner_.now()));
  if (const auto* last = preemption_of(entry); last != nullptr && last->progress == Intervention::Progress::failed) {
    const auto refused = std::ranges::find(methods, last->action);
    if (methods.end() - refused > 1) return *std::next(refused);
  }
  return is_spared || methods.empty() ? std::nullopt : std::optional{methods.front()};
}

std::optional<Preemption::Victim> Preemption::victim_by_level(JobIndex victim, JobIndex job) const {
  const auto& ours = planner_.entry(job);
  const auto& theirs = planner_.entry(victim);
  const auto* rules = ours.policy->order.preemption;
  if (rules == nullptr || rules != theirs.policy->order.preemption || theirs.state != JobState::running ||
      planner_.rank(victim).level >= planner_.rank(job).level || !is_target_of(*ours.job, *theirs.job) ||
      has_node_out_of_service(*theirs.allocation, planner_.context().node_table))
    return std::nullopt;
  const auto method = next_method(victim);
  return method ? std::optional{Victim{victim, *method, false, rules->origin, true}} : std::nullopt;
}

// A job does not preempt if its own start would take it over a soft limit, and so to a lower level.
bool Preemption::would_lose_level(JobIndex job) const {
  const auto& entry = planner_.entry(job);
  if (entry.policy->order.preemption == nullptr || entry.policy->limits.server_soft.empty()) return false;
  auto& usage = planner_.context().policies.usage;
  usage.charge(entry.policy->limits.running, entry.demand());
  const auto level = present_level(planner_, job).value;
  usage.charge(entry.policy->limits.running, entry.demand(), -1);
  return level < planner_.rank(job).level;
}

bool Preemption::uses_up_limit_of(JobIndex victim, JobIndex job) const {
  const auto& ours = planner_.entry(job);
  const auto& usage = planner_.context().policies.usage;
  return outranks_any(job) && std::ranges::any_of(ours.policy->limits.running, [&](const Throttle& throttle) {
           return usage.broken_by({&throttle, 1}, ours.demand(), LimitLevel::hard) != nullptr &&
                  counts_against(throttle.limit_key, planner_.entry(victim).policy->credentials, planner_.config());
         });
}

bool Preemption::can_start(JobIndex job) const {
  return !planner_.is_over_limit(job, LimitLevel::hard) && planner_.fits_now(job);
}

bool Preemption::is_in_the_way(JobIndex victim, JobIndex job) const {
  const auto& shape = *planner_.entry(job).shape;
  const auto& theirs = planner_.entry(victim);
  if (!shape.licences.empty() && !theirs.job->request.constraints->generic.empty()) return true;
  // With vnode rules a job can also be kept off a vnode by jobs elsewhere. Victims that are not needed are put back.
  if (!planner_.context().node_table.hosts().empty()) return true;
  return std::ranges::any_of(shape.layouts, [&](const Layout& layout) {
    return std::ranges::any_of(layout.chunks, [&](const Chunk& chunk) {
      return is_on_any_of(*theirs.allocation, chunk.selection->nodes, planner_.context().node_table);
    });
  });
}

std::optional<Preemption::Victim> Preemption::as_victim(JobIndex other, JobIndex job, bool in_turn,
                                                        bool only_leaving) const {
  if (planner_.entry(other).state == JobState::suspended) return std::nullopt;
  std::optional<Victim> victim;
  if (const auto leaving = leaves_by(other)) victim = Victim{other, *leaving, true};
  if (!victim && !only_leaving) victim = victim_by_level(other, job);
  if (!victim && !only_leaving) victim = victim_by_right(other, job, in_turn);
  return victim && (is_in_the_way(other, job) || uses_up_limit_of(other, job)) ? victim : std::nullopt;
}

// Jobs that are already leaving come first. Those that are taken by level go by lowest level, and others by lowest
// priority per processor. Among equals, the job that started last comes first, as it loses the least work.
Preemption::VictimKey Preemption::key_of(JobIndex victim, bool leaving, bool by_level) const {
  const auto& entry = planner_.entry(victim);
  const auto& terms = entry.policy->order;
  const auto latest_first = -to_epoch(entry.job->started.value_or(Instant{}));
  if (by_level) {
    return {true, static_cast<double>(planner_.rank(victim).level),
            terms.preemption->takes_latest_started ? latest_first : 0, terms.queue_place, victim};
  }
  const double cost =
      static_cast<double>(planner_.decision(victim).priority) / static_cast<double>(std::max<Amount>(entry.procs, 1));
  return {!leaving, cost, latest_first, 0, ~victim};
}

// Without levels the order is the same for every preemptor, and is made once in a pass.
std::set<Preemption::VictimKey>& Preemption::running_jobs() {
  if (running_jobs_) return *running_jobs_;
  auto& keys = running_jobs_.emplace();
  for (const auto job : planner_.active()) keys.insert(key_of(job, leaves_by(job).has_value(), false));
  return keys;
}

// Whether the victim is of no use to any later preemptor, as earlier ones are to get all the processors of its nodes.
bool Preemption::are_its_nodes_claimed(JobIndex victim) const {
  const auto& entry = planner_.entry(victim);
  const auto& node_table = planner_.context().node_table;
  if (entry.allocation == nullptr || planner_.has_soft_limits() || !node_table.hosts().empty() ||
      !entry.job->request.constraints->generic.empty())
    return false;
  return std::ranges::all_of(*entry.allocation, [&](const NodeAllocation& share) {
    const auto claimed = claimed_procs_.find(share.node);
    const auto node = claimed != claimed_procs_.end() ? node_table.find(share.node) : std::nullopt;
    return node && claimed->second >= node_table.procs(*node);
  });
}

std::vector<Preemption::Victim> Preemption::candidates(JobIndex job, bool in_turn, bool only_leaving,
                                                       std::size_t most) {
  std::vector<Victim> victims;
  const auto consider = [&](JobIndex other) {
    if (const auto victim = as_victim(other, job, in_turn, only_leaving)) victims.push_back(*victim);
  };
  if (lowest_level_) {
    std::ranges::for_each(planner_.active(), consider);
    std::ranges::sort(victims, {}, [&](const Victim& each) { return key_of(each.job, each.leaving, each.by_level); });
    return victims;
  }
  auto& keys = running_jobs();
  for (auto key = keys.begin(); key != keys.end() && victims.size() < most && !(only_leaving && std::get<0>(*key));) {
    const auto other = ~std::get<4>(*key);
    if (are_its_nodes_claimed(other)) {
      key = keys.erase(key);
    } else {
      consider(other);
      ++key;
    }
  }
  return victims;
}

// The first victims are nearly always enough, so the list is made longer only if they are not.
bool Preemption::preempt(JobIndex job, bool in_turn, bool only_leaving, std::span<const Name> closed) {
  for (auto most = (2 * static_cast<std::size_t>(planner_.entry(job).procs)) + 1;; most *= 8) {
    auto victims = candidates(job, in_turn, only_leaving, most);
    const bool is_whole_list = victims.size() < most || lowest_level_;
    drop_those_within_soft_limits(victims, job);
    const auto outcome = preempt_until_fits(job, std::move(victims), closed);
    if (outcome != Outcome::too_few_victims || is_whole_list) return outcome == Outcome::preempts;
  }
}

void Preemption::note_choice(const Victim& victim) {
  chosen_victims_.emplace(victim.job, victim.action);
  if (running_jobs_ && running_jobs_->erase(key_of(victim.job, false, false)) > 0)
    running_jobs_->insert(key_of(victim.job, true, false));
}

// PREEMPTSPV, or the level of a soft limit, makes only as many of a credential's jobs preemptible as bring it back to
// its soft limit.
void Preemption::drop_those_within_soft_limits(std::vector<Victim>& victims, JobIndex job) {
  auto& usage = planner_.context().policies.usage;
  const auto charge = [&](const Victim& victim, Amount sign) {
    const auto& entry = planner_.entry(victim.job);
    usage.charge(entry.policy->limits.running, entry.demand_from(planner_.now()), sign);
  };
  std::erase_if(victims, [&](const Victim& victim) {
    const auto& entry = planner_.entry(victim.job);
    const bool as_backfill = !victim.rule.setting.empty() && victim.rule == planner_.config().backfill.policy.origin;
    const bool outright = victim.leaving || as_backfill || entry.flags.has(Flag::preemptee);
    if (victim.by_level ? present_level(planner_, victim.job).value >= planner_.rank(job).level
                        : !outright && !usage.is_above_soft_limit(entry.policy->limits.running))
      return true;
    charge(victim, -1);
    return false;
  });
  for (const auto& victim : victims) charge(victim, 1);
}

void Preemption::set_aside(const Victim& victim, JobIndex job, bool aside) {
  const auto& entry = planner_.entry(victim.job);
  const Occupant occupant{*entry.job, *entry.access, *entry.allocation,
                          victim.action == JobAction::suspend ? Occupant::Portion::released : Occupant::Portion::all};
  const auto now = planner_.now();
  const Window window{now, chosen_victims_.contains(victim.job)
                               ? std::min(entry.until, now + planner_.config().poll_interval)
                               : entry.until};
  auto& occupancy = planner_.context().occupancy;
  aside ? occupancy.give_back(occupant, window) : occupancy.take(occupant, window);
  if (outranks_any(job))
    planner_.context().policies.usage.charge(entry.policy->limits.running, entry.demand_from(now), aside ? -1 : 1);
}

// Removes victims from the timeline in doubling batches until the job fits. Then puts back each victim that the job can
// do without, the most costly first.
Preemption::Outcome Preemption::preempt_until_fits(JobIndex job, std::vector<Victim> victims,
                                                   std::span<const Name> closed) {
  std::size_t aside = 0;
  for (bool fits = false; !fits && aside < victims.size(); fits = can_start(job)) {
    for (const auto end = std::min((2 * aside) + 1, victims.size()); aside < end; ++aside)
      set_aside(victims[aside], job, true);
  }
  victims.erase(victims.begin() + static_cast<std::ptrdiff_t>(aside), victims.end());
  std::vector<Victim> needed;
  const bool fits = can_start(job);
  for (const auto& victim : victims | std::views::reverse) {
    set_aside(victim, job, false);
    if (!fits || can_start(job)) continue;
    set_aside(victim, job, true);
    needed.push_back(victim);
  }
  if (!fits) return Outcome::too_few_victims;
  auto allocation = needed.empty() || would_lose_level(job) ? std::nullopt : planner_.place_now(job, closed);
  Preempts preempts;
  for (const auto& victim : needed | std::views::reverse) {
    if (allocation) note_choice(victim);
    set_aside(victim, job, false);
    preempts.victims.push_back(victim.job);
    if (!allocation || victim.leaving) continue;
    const auto rule = victim.rule.setting.empty()
                          ? origin_of(Flag::preemptor, planner_.config(), planner_.entry(job).policy->credentials)
                          : victim.rule;
    // The failures of all the server's methods count together, so that the wait between rounds of them grows.
    const auto* last = victim.by_level ? preemption_of(planner_.entry(victim.job)) : nullptr;
    planner_.intervene(victim.job, {.action = victim.action,
                                    .subject = planner_.cluster().job(job).id,
                                    .rule = rule,
                                    .failures = last != nullptr ? last->failures : 0});
  }
  if (!allocation) return Outcome::does_not_preempt;
  for (const auto& share : *allocation) claimed_procs_[share.node] += share.resources.procs();
  preempts.allocation = std::move(*allocation);
  planner_.await_victims(job, std::move(preempts));
  return Outcome::preempts;
}

}  // namespace lanai

#include "sched/pass_cache.hpp"

#include <algorithm>
#include <bitset>
#include <utility>

#include "base/prefetch.hpp"
#include "config/config.hpp"
#include "model/job_changes.hpp"
#include "sched/policy/soft_walltime.hpp"

namespace lanai {
namespace {

// Shapes and policies stay cached after their jobs leave. Once they outnumber the jobs by this much, the cache is
// rebuilt.
constexpr std::size_t max_spare = 10'000;
// The store is replaced once it has this many entries more than twice the number of jobs.
constexpr std::size_t max_spare_entries = 256;
constexpr std::size_t id_bit_patterns = 4096;

}  // namespace

JobEntry::JobEntry(std::shared_ptr<const Job> new_job, const EffectivePolicy& job_policy, const Access& job_access)
    : JobTerms{.eligible_time = eligible_time_of(*new_job, nullptr),
               .walltime = job_policy.shortest_walltime_of(*new_job),
               .qos = job_policy.credentials.qos,
               .account = job_policy.credentials.account},
      submitted{new_job->submitted},
      state{new_job->state},
      has_soft_walltime{new_job->soft_walltime.has_value()},
      has_owners_order{new_job->queue_rank != 0 || new_job->ranking->priority != 0},
      has_running_limits{!job_policy.limits.running.empty()},
      flags{job_policy.flags},
      policy_number{static_cast<std::uint32_t>(job_policy.number)},
      policy{&job_policy},
      job{std::move(new_job)},
      access{&job_access} {
  flags.add(job->request.flags);
  has_own_rules = flags.has(Flag::no_reservation) || flags.has(Flag::no_queue) || flags.has(Flag::always_reserved) ||
                  flags.has(Flag::preemptor) || policy->order.depth != nullptr || policy->order.preemption != nullptr;
}

void PassCache::update_predictions(const RuntimeHistories& runtime_histories, Instant now) {
  for (auto* entry : entries) {
    if (entry->evidence == nullptr) {
      entry->evidence = &predictor_.user(entry->policy->credentials.user);
      entry->traits = traits_of(*entry->job);
    }
    if (entry->state == JobState::running)
      entry->evidence->note_running(entry->traits, time_run(*entry->job, entry->record.get(), now));
  }
  predictor_.refresh(runtime_histories);
  for (JobIndex job = 0; job < entries.size(); ++job) {
    if (entries[job]->predicted_at_revision == entries[job]->evidence->revision()) continue;
    auto& entry = unshared(job);
    entry.predicted_at_revision = entry.evidence->revision();
    entry.predicted_run = predictor_.predict(*entry.evidence, entry.traits, entry.policy->walltime_of(*entry.job),
                                             is_waiting(entry.state));
  }
}

bool PassCache::refresh(const Snapshot& cluster, const SchedulerState& state, Instant now) {
  if (!policies.is_for(cluster) || std::max(shapes.size(), policies.size()) > cluster.jobs().size() + max_spare)
    return false;
  ++passes_;
  occupancy.restart(now);
  if (!match_entries(cluster.jobs(), state)) return false;
  if (store_->entries.size() > (2 * entries.size()) + max_spare_entries) renew_store();
  policy_results_.resize(policies.size());
  policies.usage.clear();
  update_entries(state, now);
  if (config_.acts_on_predictions()) update_predictions(state.runtime_histories, now);
  policies.shares.refresh(state.accounts.usage, now);
  occupancy.take_unusable(state.nodes, cluster);
  return true;
}

bool PassCache::update_node_states() {
  if (!node_table.update_node_states() || !shapes.selector().update_node_states()) return false;
  bool has_infeasible_shapes = false;
  shapes.for_each([&](const Shape& shape) {
    fit_cache[shape.id].infeasible = why_infeasible(shape);
    has_infeasible_shapes = has_infeasible_shapes || fit_cache[shape.id].infeasible;
  });
  if (!has_infeasible_shapes) return true;
  for (auto* entry : entries) {
    if (entry->shape != nullptr && fit_cache[entry->shape->id].infeasible) entry->known_eligible = false;
  }
  return true;
}

bool PassCache::match_entries(const Snapshot::Jobs& jobs, const SchedulerState& state) {
  const auto begin_again = [&](auto& list, auto& earlier) {
    list.swap(earlier);
    list.clear();
    if (list.capacity() < jobs.size()) list.reserve(jobs.size() + (jobs.size() / 8));
  };
  begin_again(entries, earlier_entries_);
  begin_again(jobs_, earlier_jobs_);
  begin_again(summaries_, earlier_summaries_);
  bool is_usable = true;
  const auto add = [&](JobIndex index) {
    if (index + prefetch_distance < jobs.size()) prefetch(*jobs[index + prefetch_distance]);
    is_usable = is_usable && add_entry(jobs[index]);
    if (!is_usable) return;
    const JobKey key{jobs[index]->id};
    jobs_.push_back(jobs[index].get());
    summaries_.push_back({static_cast<std::uint16_t>(key.hash % id_bit_patterns)});
    read_record(index, key, state);
  };
  const auto keep = [&](UnchangedJobs same) {
    const auto append = [&](auto& list, const auto& earlier) {
      const auto kept = std::span{earlier}.subspan(same.earlier, same.count);
      list.insert(list.end(), kept.begin(), kept.end());
    };
    append(entries, earlier_entries_);
    append(jobs_, earlier_jobs_);
    append(summaries_, earlier_summaries_);
  };
  compare_jobs(earlier_jobs_, jobs, [&](JobIndex index) { forget(*earlier_entries_[index]); }, add, keep);
  return is_usable;
}

// Returns false if the job requests a resource that the NodeTable does not track.
bool PassCache::add_entry(const std::shared_ptr<const Job>& job) {
  const auto& job_policy = policies.of(*job);
  const auto& access = accesses.of(job_policy, job->request);
  auto& entry = store_->entries.emplace_back(job, job_policy, access);
  entries.push_back(&entry);
  entry.made_in_pass = passes_;
  entry.reservation_window = node_table.reservation_window(job->request);
  if (job->state != JobState::queued || !job->unreadable.empty()) {
    entry.procs = job->request.procs();
    return job->state != JobState::suspended || node_table.tracks_resources_of(*job);
  }
  entry.shape = &shapes.of(job, access);
  entry.procs = entry.shape->procs;
  if (entry.shape->id < fit_cache.size()) return true;
  fit_cache.push_back({.infeasible = why_infeasible(*entry.shape)});
  return node_table.tracks_resources_of(*job);
}

void PassCache::forget(JobEntry& entry) {
  vacate(entry);
  entry.job.reset();
}

JobEntry& PassCache::unshared(JobIndex job) {
  auto& entry = *entries[job];
  if (entry.made_in_pass == passes_) return entry;
  auto& copy = store_->entries.emplace_back(entry);
  copy.made_in_pass = passes_;
  entry.job.reset();
  entries[job] = &copy;
  return copy;
}

void PassCache::renew_store() {
  const auto earlier = std::exchange(store_, std::make_shared<EntryStore>());
  for (auto*& entry : entries) {
    entry = &store_->entries.emplace_back(*entry);
    entry->made_in_pass = passes_;
  }
}

// A job's record is looked up only if the low bits of its id's hash are those of a record that has changed.
void PassCache::update_entries(const SchedulerState& state, Instant now) {
  std::bitset<id_bit_patterns> changed;
  if (const auto changes = records_read_ ? state.jobs.changes_since(*records_read_) : std::nullopt) {
    for (const auto& change : *changes) changed.set(change.id_hash % changed.size());
  } else if (records_read_) {
    changed.set();
  }
  records_read_ = state.jobs.revision();
  const bool updates_all = !all_on_time_.contains(now);
  if (updates_all) all_on_time_ = {Instant::min(), Instant::max()};
  for (JobIndex job = 0; const auto& summary : summaries_) {
    if (changed[summary.id_bits]) read_record(job, jobs_[job]->id, state);
    if (summary.needs_update || (updates_all && entries[job]->ends_on_time)) update(job, now);
    ++job;
  }
}

void PassCache::read_record(JobIndex job, const JobKey& key, const SchedulerState& state) {
  const auto& record = state.find(key, jobs_[job]->created);
  if (record == entries[job]->record) return;
  auto& entry = unshared(job);
  vacate(entry);
  entry.resize(entry.shape != nullptr ? entry.shape->procs : entry.job->request.procs(),
               entry.policy->shortest_walltime_of(*entry.job));
  entry.record = record;
  entry.eligible_time = eligible_time_of(*entry.job, record.get());
  entry.has_detailed_record = record && !record->is_only_a_pause();
  entry.has_system_priority = record && record->system_priority;
  entry.is_paused = record && record->pause.since;
  entry.known_eligible = entry.runs_undisturbed = false;
  summaries_[job].needs_update = true;
}

void PassCache::update(JobIndex job, Instant now) {
  const auto* entry = entries[job];
  const bool is_confined = entry->reservation_window.end < end_of_time;
  if (is_confined && entry->allocation == nullptr) {
    const auto walltime =
        walltime_within(entry->reservation_window, entry->policy->shortest_walltime_of(*entry->job), now);
    if (walltime != entry->walltime) unshared(job).resize(entry->procs, walltime);
    entry = entries[job];
  }
  if (!entry->ends_on_time || now >= entry->until || now < entry->until - entry->walltime) occupy(job, now);
  entry = entries[job];
  const bool is_counted = entry->has_running_limits && entry->allocation != nullptr;
  if (is_counted && entry->state != JobState::suspended)
    policies.usage.charge(entry->policy->limits.running, entry->demand_from(now));
  if (entry->ends_on_time) {
    all_on_time_ = {std::max(all_on_time_.start, entry->until - entry->walltime),
                    std::min(all_on_time_.end, entry->until)};
  }
  summaries_[job].needs_update = is_confined || is_counted || (entry->allocation != nullptr && !entry->ends_on_time);
}

void PassCache::occupy(JobIndex job, Instant now) {
  const auto& data = *jobs_[job];
  const auto* record = entries[job]->record.get();
  const auto* allocation = present_allocation(data, record);
  if (allocation == nullptr) return;
  const auto walltime = node_table.inventory().walltime_on(*allocation, entries[job]->policy->walltime_of(data));
  const auto planned = planned_length(data, walltime, time_run(data, record, now));
  const auto until = now + walltime_within(entries[job]->reservation_window,
                                           expected_end(data, record, planned, config_, now) - now, now);
  if (entries[job]->allocation != nullptr && until == entries[job]->until) return;
  auto& entry = walltime == entries[job]->walltime ? *entries[job] : unshared(job);
  vacate(entry);
  occupancy.occupy({data, *entry.access, *allocation}, until);
  entry.allocation = allocation;
  entry.until = until;
  entry.resize(procs_of(*allocation), walltime);
  entry.ends_on_time = data.state == JobState::running && data.started == until - walltime && !entry.has_soft_walltime;
}

void PassCache::vacate(JobEntry& entry) {
  if (entry.allocation == nullptr) return;
  occupancy.vacate({*entry.job, *entry.access, *std::exchange(entry.allocation, nullptr)}, entry.until);
  entry.ends_on_time = false;
}

std::optional<Verdict> PassCache::why_infeasible(const Shape& shape) {
  if (shape.layouts.empty()) return NoPartition{};
  if (shape.layouts.front().chunks.front().selection->lacks_reservation) return NeedsReservation{};
  if (allocator.fits_when_idle(shape, node_table.in_service()) || allocator.is_undecided(shape)) return std::nullopt;
  if (const auto* rule = node_table.node_rules().empty() ? nullptr : rule_in_the_way(shape))
    return RuleNotApplied{rule->name, rule->origin.setting, true};
  return NeverFits{allocator.fits_when_idle(shape, node_table.all())};
}

// The unapplied rule that keeps the shape from fitting. Null unless the shape would fit with such rules' nodes
// included.
const UnappliedRule* PassCache::rule_in_the_way(Shape shape) {
  const UnappliedRule* rule = nullptr;
  std::deque<Selection> opened;
  for (auto& layout : shape.layouts) {
    for (auto& chunk : layout.chunks) {
      if (chunk.selection->closed_by == nullptr) continue;
      rule = chunk.selection->closed_by;
      chunk.selection = &opened.emplace_back(*chunk.selection);
      opened.back().nodes.insert(opened.back().closed);
    }
  }
  return rule != nullptr && allocator.fits_when_idle(shape, node_table.in_service()) ? rule : nullptr;
}

}  // namespace lanai

#include "sched/accounting/accountant.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "config/config.hpp"
#include "sched/accounting/statistics.hpp"
#include "sched/policy/fairshare.hpp"
#include "sched/policy/grants.hpp"
#include "sched/policy/licences.hpp"
#include "sched/policy/prediction.hpp"

namespace lanai {
namespace {

// Usage is kept for at least this long, in case FSINTERVAL or FSDEPTH is raised.
constexpr Seconds least_retention = std::chrono::days{100};

Run run_of(const Job& job, const Config& config, const Inventory& inventory, Instant now) {
  Run run{.credentials = grant(config, credentials_of(job)),
          .asked_qos = job.credentials.qos,
          .submitted = job.submitted,
          .started = job.started.value_or(now),
          .walltime = job.walltime.value_or(unlimited_walltime),
          .procs = job.procs(),
          .memory = job.request.total(resource::memory, job.procs()),
          .gpus = job.request.total(resource::gpus)};
  run.procs +=
      inventory.procs_beside(job.allocation, sharing_of(job.request, flags_of(config, run.credentials), config));
  // These two fields matter only to grant(), and are not stored.
  run.credentials.project = {};
  run.credentials.resists_requeue = false;
  double speeds = 0;
  for (const auto& share : job.allocation) {
    const auto node = inventory.nodes().find(share.node);
    speeds += node ? inventory.speed(*node) : 1;
  }
  if (!job.allocation.empty()) run.speed = speeds / static_cast<double>(job.allocation.size());
  run.equivalents = inventory.equivalents(job.request, run.procs);
  return run;
}

bool has_run(JobState state) { return holds_nodes(state) && state != JobState::launching; }

// A poll may lack any of the figures, so keep the highest of each.
Consumption highest_of(const Consumption& one, const Consumption& other) {
  return {std::max(one.cpu_time, other.cpu_time), std::max(one.memory, other.memory), std::max(one.swap, other.swap)};
}

// By how much a clock jump has lengthened the run's apparent duration; 0 if there was none. The true duration is taken
// as the median of three measures, since each can be wrong: end minus start, if the clock was set; the node's report,
// if the node died; and `by_lanai`, if Lanai's host slept or noticed the end late. `unwatched` is the part of
// `by_lanai` during which the daemon was down, and so could not have noticed a jump.
Seconds jump_during(const EndedRun& ended, Seconds by_lanai, Seconds unwatched) {
  const auto apparent = ended.at - ended.run.started - ended.suspended;
  auto shorter = std::min(apparent, by_lanai);
  const auto longer = std::max(apparent, by_lanai);
  if (shorter > ended.run.walltime + least_clock_jump)
    shorter = std::min(shorter,
                       std::max(by_lanai - unwatched, std::min(ended.run.walltime, ended.measured.value_or(forever))));
  const auto jump = apparent - std::clamp(ended.measured.value_or(shorter), shorter, longer);
  return std::chrono::abs(jump) > least_clock_jump ? jump : Seconds{0};
}

// A run that was counted without ever being listed has its times from Lanai's clock. If that clock was far behind, this
// moves them to the server's, so that the difference does not pass for the rest of the run.
Run by_servers_clock(Run run, const Job& finished) {
  const auto behind = finished.started.value_or(run.started) - run.started;
  if (!run.start_is_estimated || !run.counted_until || behind <= least_clock_jump) return run;
  run.started += behind;
  *run.counted_until += behind;
  if (run.missing_since) *run.missing_since += behind;
  return run;
}

// One call of Accountant::update_usage(). A known run is charged only from charged_until() on, so nothing is charged
// twice. A run seen for the first time is also charged for its earlier time.
class AccountingUpdate {
 public:
  AccountingUpdate(const Config& config, const Inventory& inventory, const SchedulerState& state,
                   const AccountingInput& input, Instant now, bool keeps_notes)
      : config_{config},
        inventory_{inventory},
        state_{state},
        accounts_{state.accounts},
        input_{input},
        now_{now},
        keeps_notes_{keeps_notes},
        is_new_minute_{std::chrono::floor<std::chrono::minutes>(now) !=
                       std::chrono::floor<std::chrono::minutes>(accounts_.until)},
        changes_{.until = std::max(now, accounts_.until), .last_end = accounts_.last_end} {}

  // Unless usage is to be charged, or saved for a new minute, a job that has not changed since `previous_poll` needs no
  // review. That may be null.
  void review_jobs(const Snapshot& cluster, const Snapshot* previous_poll) {
    if (previous_poll == nullptr || is_charging() || is_new_minute_) {
      for (const auto index : cluster.jobs_past_waiting()) review(cluster.job(index));
      return;
    }
    const auto changes = cluster.changes_since(*previous_poll);
    for (const auto index : changes->added) review(cluster.job(index));
    auto& runs = runs_of_changed_jobs_.emplace();
    for (const auto index : changes->gone) {
      if (const auto run = accounts_.runs.find(previous_poll->job(index).id); run != accounts_.runs.end())
        runs.push_back(&*run);
    }
  }

  // After finish(): whether the next update must review all jobs and runs, even those that have not changed. That is so
  // while a run has no running job, or a finished job seems to start in the future.
  [[nodiscard]] bool has_loose_ends() const { return has_loose_ends_; }

  void review(const Job& job) {
    if (job.state == JobState::finished) {
      review_finished(job);
    } else if (has_run(job.state)) {
      review_running(job);
    }
  }

  void note_unseen(const Job& job) {
    if (!seen_.insert(job.id).second) return;
    auto run = new_run(job);
    run.start_is_estimated = true;
    run.missing_since = now_;
    changes_.runs.emplace_back(job.id, std::move(run));
    missing_.insert(job.id);
    has_loose_ends_ = true;
  }

  // Handles the stored runs that matched no listed job. Their jobs were requeued, or have disappeared.
  UsageUpdate finish(const Snapshot& cluster) {
    std::map<std::string_view, const Run*> gone;
    const auto examine = [&](const StoredRun& each) {
      if (seen_.contains(each.first)) return;
      has_loose_ends_ = true;
      if (config_.manager_of(each.first) == input_.manager) gone.emplace(each.first, &each.second);
    };
    if (runs_of_changed_jobs_) {
      for (const auto* each : *runs_of_changed_jobs_) examine(*each);
    } else {
      std::ranges::for_each(accounts_.runs, examine);
    }
    const auto last_seen = std::min(input_.last_seen.value_or(accounts_.until), input_.last_update.value_or(now_));
    for (const auto& [id, run] : gone) {
      const auto job = cluster.find_job(id);
      const auto end = run->missing_since.value_or(input_.watched ? now_ : last_seen);
      review_absent({std::string{id}, *run, end}, job ? &cluster.job(*job) : nullptr);
    }
    for (const auto& [who, slices] : charged_) {
      for (const auto& slice : slices) changes_.slices.emplace_back(who, slice);
    }
    if (config_.fairshare.window_of(now_) > config_.fairshare.window_of(accounts_.until)) prune();
    const auto is_open = [](const auto& entry) { return !entry.second.is_counted(); };
    const bool must_note_time = (is_new_minute_ || is_charging()) && std::ranges::any_of(accounts_.runs, is_open);
    const bool idle = changes_.runs.empty() && changes_.slices.empty() && !must_note_time;
    return {idle && accounts_.until != Instant{} ? std::nullopt : std::optional{std::move(changes_)}, std::move(ended_),
            std::move(requeued_), std::move(missing_)};
  }

 private:
  using StoredRun = decltype(UsageAccounts::runs)::value_type;

  [[nodiscard]] bool is_charging() const { return config_.fairshare.is_on() || !keeps_notes_; }

  // Returns `time`, unless the job's resource manager was unreachable while polls of another advanced the accounts. Its
  // jobs are then charged only up to when it was last seen.
  [[nodiscard]] Instant unless_absent(std::string_view id, Instant time) const {
    const bool was_absent = input_.was_absent && config_.manager_of(id) == input_.manager;
    return was_absent ? input_.last_seen.value_or(time) : time;
  }
  [[nodiscard]] Instant charged_until(std::string_view id) const {
    return unless_absent(id, input_.last_update.value_or(accounts_.until));
  }

  [[nodiscard]] Instant charged_until(std::string_view id, const Run& run) const {
    if (run.start_is_estimated && run.missing_since && !run.counted_until) return run.started;
    return run.missing_since.value_or(std::max(charged_until(id), run.started));
  }

  // For a run whose job no longer holds nodes. `job` is null if the poll did not list it at all.
  void review_absent(EndedRun end, const Job* job) {
    auto run = end.run;
    const bool waits = job != nullptr && is_waiting(job->state);
    const auto absence = std::chrono::abs(now_ - end.at);
    const bool is_launching = job != nullptr && job->state == JobState::launching;
    if (is_launching && run.start_is_estimated) return;
    if (run.is_counted() || (waits && run.start_is_estimated)) {
      if (waits || std::min(absence, input_.clock_steady_for) > time_to_come_back)
        changes_.runs.emplace_back(end.id, std::nullopt);
    } else if (job != nullptr || !keeps_notes_) {
      close(std::move(end), run.used, !waits && !is_launching);
    } else if (!run.missing_since) {
      charge(run, {charged_until(end.id, run), end.at}, run.used);
      run.missing_since = end.at;
      changes_.runs.emplace_back(end.id, std::move(run));
      missing_.insert(end.id);
    } else if (absence < absence_that_ends_a_run) {
      missing_.insert(end.id);
    } else {
      close(std::move(end), run.used, true);
      // Keep the entry that close() has just removed, with the resource manager's own times, in case the job reappears.
      run.counted_until = run.missing_since;
      changes_.runs.back().second = std::move(run);
    }
  }

  [[nodiscard]] Run new_run(const Job& job) const {
    auto run = run_of(job, config_, inventory_, now_);
    if (!keeps_notes_) return run;
    run.notes.edit() =
        notes_on(job, state_.find(job.id, job.created).get(), flags_of(config_, run.credentials), inventory_);
    run.licences = licences_in_words(job, inventory_.resources());
    const auto traits = traits_of(job);
    run.notes.edit().name_hash = traits.name;
    run.notes.edit().suggested = suggested_run(state_.runtime_histories, job.credentials.user, traits);
    return run;
  }

  // The stored run of the job's current start. Null if there is none, or only one of an earlier start.
  [[nodiscard]] const Run* known_run(const Job& job) const {
    const auto entry = accounts_.runs.find(job.id);
    if (entry == accounts_.runs.end()) return nullptr;
    const auto& run = entry->second;
    return run.start_is_estimated || job.started.value_or(run.started) == run.started ? &run : nullptr;
  }

  [[nodiscard]] const JobRecord& record_of(const std::string& id) const {
    static const JobRecord none;
    const auto known = state_.jobs.find(id);
    return known != state_.jobs.end() ? *known->second : none;
  }

  // Detects a job that was requeued and restarted between two polls. Its earlier run stays charged up to the first of
  // those polls.
  void note_earlier_run(const Job& job) {
    const auto entry = accounts_.runs.find(job.id);
    if (entry == accounts_.runs.end() || known_run(job) != nullptr || job.started <= entry->second.started ||
        entry->second.is_counted())
      return;
    auto& earlier = requeued_.emplace_back(
        EndedRun{job.id, entry->second, std::min(job.started.value_or(now_), now_), {}, job.name, job.project});
    earlier.suspended = record_of(job.id).suspension.until(earlier.at);
  }

  void review_running(const Job& job) {
    seen_.insert(job.id);
    note_earlier_run(job);
    const auto* known = known_run(job);
    auto run = known != nullptr ? *known : new_run(job);
    // A job that was missing for so long that its run was forgotten has been charged up to when it went missing.
    const auto until = charged_until(job.id);
    const auto last_end = until < accounts_.until ? std::min(accounts_.last_end, until) : accounts_.last_end;
    const auto from = known != nullptr ? charged_until(job.id, run) : std::max(run.started, last_end);
    charge(run, plausible({from, now_}, run, job.walltime_used), job.used);
    run.missing_since.reset();
    if (!run.counted_until && std::exchange(run.start_is_estimated, false))
      run.started = job.started.value_or(run.started);
    run.suspended = job.state == JobState::suspended;
    // The server may drop a job as soon as it ends. Saving its use each minute keeps statistics within a minute of
    // true.
    const bool follows_use = config_.fairshare.measure == UsageMeasure::utilised_procs ||
                             !config_.programs.feedback.empty() || (keeps_notes_ && is_new_minute_);
    if (follows_use) {
      run.used = highest_of(run.used, job.used);
      if (!run.used.cpu_time && from <= run.started) run.used.cpu_time = Seconds{0};
    }
    if (known == nullptr || run != *known) changes_.runs.emplace_back(job.id, run);
  }

  void review_finished(const Job& job) {
    const auto* known = known_run(job);
    const auto* record = state_.find(job.id, job.created).get();
    const bool ours = record != nullptr && record->start && !record->start->confirmed;
    const auto until = unless_absent(job.id, accounts_.until);
    const bool unseen = ours || (until != Instant{} && job.started > until && job.started <= now_);
    if (job.started > now_) has_loose_ends_ = true;
    if ((known == nullptr && !unseen) || !seen_.insert(job.id).second) return;
    note_earlier_run(job);
    const auto run = known != nullptr ? by_servers_clock(*known, job) : new_run(job);
    count_starts_until(job.started.value_or(run.started));  // the run's own start may be an estimate
    close({job.id, run, std::min(job.ended.value_or(now_), now_), job.exit_status, job.name, job.project,
           job.walltime_used},
          highest_of(run.used, job.used), true);
  }

  // If the server's clock is ahead, a job would otherwise look new when Lanai's clock reaches its start time.
  void count_starts_until(Instant start) { changes_.until = std::max(changes_.until, start); }

  void close(EndedRun end, const Consumption& used, bool for_good) {
    charge(end.run, plausible({charged_until(end.id, end.run), end.at}, end.run, end.measured), used);
    changes_.runs.emplace_back(end.id, std::nullopt);
    changes_.last_end = std::max(changes_.last_end, end.at);
    count_starts_until(end.run.started);
    end.run.used = used;
    const auto& record = record_of(end.id);
    end.suspended = record.suspension.until(end.at);
    if (record.start || record.unwatched > Seconds{0}) {
      const auto until = end.run.missing_since == end.at ? record.missing_since.value_or(now_) : now_;
      const auto began = record.start ? record.start->at : end.run.started;
      // If the clock was set back past the start while the daemon was down, Lanai has measured none of the run.
      const bool is_unmeasured = record.start && began > now_;
      const auto jump = is_unmeasured ? jump_during(end, end.length(), end.length())
                                      : jump_during(end, until - began - end.suspended, record.unwatched);
      end.run.submitted += jump;
      end.run.started += jump;
    }
    (for_good ? ended_ : requeued_).push_back(std::move(end));
  }

  // If the clock was set forward while the daemon was down, the time to charge can exceed the whole run. Cap it.
  [[nodiscard]] Window plausible(Window time, const Run& run, std::optional<Seconds> measured) const {
    const auto longest = measured.value_or(run.walltime);
    if (!input_.watched && time.length() > longest + least_clock_jump) time.start = time.end - longest;
    return time;
  }

  void charge(const Run& run, Window time, const Consumption& used) {
    const auto& fairshare = config_.fairshare;
    if (!fairshare.is_on() || is_exempt(config_, run.credentials)) return;
    double rate = fairshare.measure == UsageMeasure::dedicated_procs ? static_cast<double>(run.procs) : run.equivalents;
    if (run.suspended) rate = 0;
    const double extra = time.start < time.end ? fairshare.extra_charge(run.memory, run.gpus) : 0;
    if (fairshare.measure == UsageMeasure::utilised_procs) {
      time.start = std::min(time.start, time.end - Seconds{1});
      const auto more = used.cpu_time.value_or(Seconds{}) - run.used.cpu_time.value_or(Seconds{});
      // Without an earlier measurement, the CPU time is spread over the whole run.
      const auto since = run.used.cpu_time ? time.start : std::min(run.started, time.start);
      rate = std::chrono::duration<double>{more} / (time.end - since);
    }
    if (fairshare.by_speed) rate *= run.speed;
    rate = std::max(rate, 0.0) + (run.suspended ? 0 : extra);
    const auto& tree = config_.share_tree;
    const Credential place{CredentialKind::share_node,
                           tree.empty() ? Name{} : tree.name_of(tree.place_of(run.credentials))};
    time.start = std::max(time.start, now_ - (fairshare.depth * fairshare.interval));
    for (auto window = fairshare.window_of(time.start); rate > 0 && time.start < time.end && window < time.end;
         window += fairshare.interval) {
      const Window whole{window, window + fairshare.interval};
      const UsageSlice more{window, std::min(whole.end, time.end),
                            rate * static_cast<double>(whole.overlap(time).count())};
      for (const auto kind : credential_kinds) add(run.credentials[kind], more);
      add(place, more);
    }
  }

  void add(Credential who, const UsageSlice& more) {
    if (who.name.empty()) return;
    auto& slices = charged_[who];
    auto slice = std::ranges::find(slices, more.begin, &UsageSlice::begin);
    if (slice == slices.end()) slice = slices.insert(slice, stored(who, more.begin));
    slice->end = std::max(slice->end, more.end);
    slice->amount += more.amount;
  }

  [[nodiscard]] UsageSlice stored(Credential who, Instant begin) const {
    if (const auto entry = accounts_.usage.find(who); entry != accounts_.usage.end()) {
      const auto slice = std::ranges::lower_bound(entry->second, begin, {}, &UsageSlice::begin);
      if (slice != entry->second.end() && slice->begin == begin) return *slice;
    }
    return {begin, begin};
  }

  // Deletes old usage. Age is measured from the previous update, so that a clock that jumps ahead deletes nothing.
  void prune() {
    const auto& fairshare = config_.fairshare;
    const auto oldest = accounts_.until - std::max(least_retention, (fairshare.depth + 1) * fairshare.interval);
    for (const auto& [who, slices] : accounts_.usage) {
      for (const auto& slice : slices) {
        if (slice.end < oldest) changes_.slices.emplace_back(who, UsageSlice{.begin = slice.begin});
      }
    }
  }

  const Config& config_;
  const Inventory& inventory_;
  const SchedulerState& state_;
  const UsageAccounts& accounts_;
  const AccountingInput& input_;
  Instant now_;
  bool keeps_notes_;
  bool is_new_minute_;
  bool has_loose_ends_ = false;
  std::set<std::string> missing_;
  UsageChanges changes_;
  std::unordered_map<Credential, std::vector<UsageSlice>, OwnHash> charged_;
  std::unordered_set<std::string_view> seen_;
  std::optional<std::vector<const StoredRun*>> runs_of_changed_jobs_;  // nullopt if all jobs are reviewed
  std::vector<EndedRun> ended_;
  std::vector<EndedRun> requeued_;
};

}  // namespace

std::vector<Job> unseen_runs(const Snapshot& before, const Snapshot& after, const SchedulerState& state) {
  std::vector<Job> ended;
  for (const auto& [id, record] : state.jobs.needing_review()) {
    const auto& start = record->start;
    if (!start || start->confirmed || state.accounts.runs.contains(id) || after.find_job(id)) continue;
    const auto index = before.find_job(id);
    if (!index) continue;
    auto& job = ended.emplace_back(before.job(*index));
    job.state = JobState::running;
    job.started = start->at;
    job.allocation = start->allocation;
  }
  return ended;
}

// A job that its node could not launch says nothing about its user's run times.
RuntimeHistories runtime_samples_of(std::span<const EndedRun> runs, const RuntimeHistories& runtime_histories) {
  RuntimeHistories changes;
  for (const auto& ended : runs) {
    const auto& run = ended.run;
    if (ended.exit_status.value_or(0) < 0 || run.counted_until || run.notes->suggested == Seconds{0}) continue;
    learn({run.credentials.user,
           {{run.walltime, run.notes->procs_asked, run.notes->name_hash}, std::min(ended.length(), run.walltime)},
           run.notes->suggested,
           ended.at},
          runtime_histories, changes);
  }
  return changes;
}

bool Accountant::is_needed() const {
  return purpose_ == Purpose::statistics || config_->fairshare.is_on() || config_->backfill.uses_chunking() ||
         !config_->programs.feedback.empty();
}

UsageUpdate Accountant::update_usage(const Snapshot& cluster, const SchedulerState& state, Instant now,
                                     AccountingInput input) {
  if (!inventory_ || !(inventory_->is_of(cluster) || inventory_->update_node_states(cluster)))
    inventory_ = std::make_unique<Inventory>(cluster, *config_);
  AccountingUpdate update{*config_, *inventory_, state, input, now, purpose_ == Purpose::statistics};
  update.review_jobs(cluster, has_loose_ends_ ? nullptr : input.previous_poll);
  for (const auto& job : input.logged) update.review(job);
  for (const auto& job : input.unseen) update.note_unseen(job);
  auto result = update.finish(cluster);
  has_loose_ends_ = update.has_loose_ends();
  return result;
}

}  // namespace lanai

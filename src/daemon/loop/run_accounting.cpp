#include "daemon/loop/run_accounting.hpp"

#include <utility>

#include "daemon/loop/run_records.hpp"
#include "sched/accounting/billing.hpp"
#include "sched/accounting/statistics.hpp"
#include "sched/policy/clock_jump.hpp"
#include "sched/policy/renamed_jobs.hpp"
#include "sched/policy/starts.hpp"

namespace lanai {

RunAccounting::RunAccounting(LoopContext& context, Instant charged_until, AppendStatistics append)
    : context_{context},
      append_statistics_{std::move(append)},
      accountant_{*context.config, Accountant::Purpose::statistics},
      managers_(context.config->managers.size(), Progress{charged_until}),
      down_since_{charged_until} {
  if (const auto last_poll = context.state().controls.last_poll; last_poll != Instant{})
    down_since_ = std::min(down_since_, last_poll);
}

bool RunAccounting::align_records(std::size_t manager, const Snapshot* before, const Snapshot& polled, Instant now) {
  auto& progress = managers_[manager];
  auto& committer = context_.committer;
  const auto& state = context_.state();
  const auto* previous_poll = progress.is_up_to_date ? before : nullptr;
  if (!committer.try_commit(follow_renamed_jobs(polled, state, previous_poll))) {
    note_gap(manager);
    return false;
  }
  // A jump that this daemon has followed has moved the jobs' records already, and is no downtime.
  const auto downtime = now - down_since_ - committer.clock_jumps();
  const auto is_of_manager = [&](std::string_view id) { return context_.config->manager_of(id) == manager; };
  progress.has_noted_downtime = progress.has_noted_downtime || down_since_ == Instant{} || downtime < least_downtime ||
                                committer.try_commit(note_downtime(polled, state, downtime, now, is_of_manager));
  const auto new_jumps = committer.clock_jumps() - noted_clock_jumps_;
  if (progress.has_noted_downtime &&
      committer.try_commit(note_unwatched_starts(polled, previous_poll, state, now, new_jumps))) {
    noted_clock_jumps_ += new_jumps;
  } else {
    note_gap(manager);
  }
  return true;
}

std::optional<RunAccounting::Result> RunAccounting::account(std::size_t manager, const Snapshot* before,
                                                            const Snapshot& cluster, AccountingInput input,
                                                            Moment now) {
  auto& progress = managers_[manager];
  const auto& config = *context_.config;
  const auto& state = context_.state();
  auto unseen = before != nullptr && progress.is_up_to_date ? unseen_runs(*before, cluster, state) : std::vector<Job>{};
  // A job whose start was not answered may never have run. Its record is kept until the next poll, which reads the
  // server's accounting log.
  const auto in_doubt =
      std::ranges::stable_partition(unseen, [&](const Job& job) { return accepted_starts_.contains(job.id); });
  input.unseen = std::span{unseen.begin(), in_doubt.begin()};
  input.watched = std::exchange(progress.is_up_to_date, false);
  if (!context_.committer.follow_clock(now) || !progress.has_noted_downtime) return std::nullopt;
  input.manager = manager;
  // A command can make a record just after its job has left the polls. Only a review of all records finds that one.
  const bool reviews_all = !input.watched || now.steady > progress.reviewed_all_at + std::chrono::minutes{10};
  if (reviews_all) progress.reviewed_all_at = now.steady;
  input.previous_poll = reviews_all ? nullptr : before;
  if (!clock_steady_since_ || clock_steady_since_->second != context_.committer.clock_jumps())
    clock_steady_since_ = {now.steady, context_.committer.clock_jumps()};
  input.clock_steady_for = std::chrono::floor<Seconds>(now.steady - clock_steady_since_->first);
  if (last_charged_) input.last_update = *last_charged_ + context_.committer.clock_jumps();
  if (context_.has_several_managers()) input.last_seen = progress.accounted_until;

  auto usage = accountant_.update_usage(cluster, state, now.wall, input);
  for (const auto& job : in_doubt) usage.missing.insert(job.id);
  auto update = reconcile(
      cluster, config, state, now.wall, manager, [&](const std::string& id) { return usage.missing.contains(id); },
      input.previous_poll);
  update.accounts = std::move(usage.changes);
  update.runs = run_records_of(usage, cluster, state);
  update.runtime_histories = runtime_samples_of(usage.ended, state.runtime_histories);
  count_ended(usage.ended, config, state, now.wall, update);
  if (context_.acts() && config.allocation_manager.is_on()) {
    Billing billing{config, inventory(), state, now.wall, update};
    for (const auto& ended : usage.ended) billing.charge(ended);
  }
  if (update.accounts || now.wall < state.controls.last_poll) {
    auto controls = update.controls.value_or(state.controls);
    controls.last_poll = now.wall;
    update.controls = controls;
  }
  if (!context_.committer.try_commit(update)) return std::nullopt;

  progress.is_up_to_date = true;
  progress.accounted_until = state.accounts.until;
  progress.in_doubt_since = in_doubt.empty() ? std::nullopt : std::ranges::min(in_doubt, {}, &Job::started).started;
  std::erase_if(accepted_starts_, [&](const std::string& id) {
    const auto entry = state.jobs.find(id);
    return entry == state.jobs.end() || !entry->second->start || entry->second->start->confirmed;
  });
  last_charged_ = now.wall - context_.committer.clock_jumps();
  Result result{.has_missing_jobs = !usage.missing.empty()};
  for (const auto& ended : usage.ended) {
    result.ended.push_back(ended.id);
    if (!ended.run.counted_until) context_.run(feedback(config.programs, ended));
  }
  write_statistics();
  return result;
}

std::optional<Instant> RunAccounting::gap_start(std::size_t manager, Instant now) const {
  const auto& progress = managers_[manager];
  if (progress.is_up_to_date || progress.accounted_until == Instant{}) return progress.in_doubt_since;
  const bool clock_went_back = progress.accounted_until > now;
  auto since = clock_went_back ? now - std::chrono::hours{1} : progress.accounted_until;
  // An earlier daemon may have left starts in doubt, whose jobs ran and ended before its last poll.
  for (const auto& [id, record] : context_.state().jobs.needing_review()) {
    if (record->start && !record->start->confirmed) since = std::min(since, record->start->at);
  }
  return since;
}

void RunAccounting::write_statistics() {
  if (context_.state().unwritten_lines.empty()) return;
  try {
    append_statistics_(context_.state().unwritten_lines);
    context_.committer.commit({.lines_written = true});
    statistics_fault_.clear();
  } catch (const Error& error) {
    if (std::exchange(statistics_fault_, error.what()) == error.what()) return;
    context_.log(LogLevel::warning, fmt::format("{}; its lines are kept until it can be written", error.what()));
  }
}

}  // namespace lanai

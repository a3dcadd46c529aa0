#include "daemon/loop.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "explain/brief.hpp"
#include "explain/interventions.hpp"
#include "explain/phrases.hpp"
#include "policy/interventions.hpp"
#include "policy/starts.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

// The server would start a job that has been held or altered since it was read, so a read is acted on only for this
// long, or for ten times what the read and the pass took.
constexpr SteadyClock::duration shelf_life = 2s;

bool every_call(const Call& /*unused*/) { return true; }

// Whether a pass has newly deferred the job, or given it a batch hold.
bool is_newly_restrained(const JobRecord& record, Instant now) {
  return (record.deferral && record.deferral->since == now) ||
         (record.batch_hold && record.batch_hold->reason && record.batch_hold->since == now);
}

}  // namespace

Loop::Loop(std::shared_ptr<const Config> config, Ledger ledger, Services services)
    : config_{std::move(config)},
      scheduler_{config_},
      accountant_{*config_},
      ledger_{std::move(ledger)},
      services_{std::move(services)} {}

std::optional<Call> Loop::next_call(Moment now) {
  if (outstanding_) return std::nullopt;
  outstanding_ = choose_call(now);
  if (outstanding_) {
    status_.waiting_since = now.steady;
    services_.publish(status_);
  }
  return outstanding_;
}

// Starts and interventions come before the next read, which settles them, and comments come last.
std::optional<Call> Loop::choose_call(Moment now) {
  if (!unsent_.empty() && unsent_expire_ && now.steady > *unsent_expire_) {
    withdraw(every_call);
    timer_.poll_by(now.steady);
  }
  if (!unsent_.empty()) {
    if (!unsent_expire_) unsent_expire_ = now.steady + std::max(shelf_life, 10 * (now.steady - timer_.began()));
    auto action = std::move(unsent_.front());
    unsent_.pop_front();
    commenter_.give_way(now.steady);
    return action;
  }
  if (now.steady >= timer_.due()) {
    const bool has_missed_ends = !watched_ && accountant_.is_needed() && ledger_.accounts.until != Instant{};
    return ReadCluster{timer_.begin(now.steady, *config_),
                       has_missed_ends ? std::optional{ledger_.accounts.until} : std::nullopt};
  }
  return status_.manager_fault.empty() ? commenter_.next(now.steady) : std::nullopt;
}

SteadyTime Loop::next_due() const {
  if (outstanding_) return SteadyTime::max();
  if (!unsent_.empty()) return {};
  return std::min(timer_.due(), status_.manager_fault.empty() ? commenter_.due() : SteadyTime::max());
}

void Loop::complete(Outcome outcome, Moment now) {
  const auto call = std::exchange(outstanding_, std::nullopt).value_or(ReadCluster{});
  status_.waiting_since.reset();
  services_.publish(status_);
  if (!outcome.fault.empty()) {
    take_fault(std::move(outcome.fault), now);
  } else if (const auto* start = std::get_if<StartJob>(&call)) {
    if (outcome.refusal) {
      take_refusal(*start, *outcome.refusal, now);
    } else {
      services_.log(LogLevel::start, fmt::format("job {} started on {}", start->job->id, nodes_of(start->allocation)));
    }
  } else if (const auto* act = std::get_if<ActOnJob>(&call)) {
    take_answer(*act, outcome.refusal, now);
  } else if (const auto* comment = std::get_if<CommentOnJob>(&call)) {
    if (outcome.refusal) commenter_.note_refusal(*comment);
  } else {
    take_reading(std::move(outcome.reading), now);
  }
  services_.publish(status_);
}

void Loop::take_reading(Reading reading, Moment now) {
  timer_.succeed(now.steady);
  if (!std::exchange(status_.manager_fault, "").empty())
    services_.log(LogLevel::notice, "the resource manager answers again");
  if (reading.warnings != warnings_) {
    warnings_ = std::move(reading.warnings);
    for (const auto& warning : warnings_) services_.log(LogLevel::warning, warning);
  }
  cluster_ = std::move(reading.cluster);
  status_.read_at = timer_.began();
  auto reckoning = accountant_.reckon(*cluster_, ledger_, now.wall, {watched_, reading.ended});
  auto changes = settle(*cluster_, *config_, ledger_, now.wall);
  changes.accounts = std::move(reckoning.changes);
  watched_ = try_commit(changes);
  if (!watched_) reckoning.ended.clear();  // they will be found again
  for (const auto& ended : reckoning.ended) run_program(feedback(config_->programs, ended));
  if (watched_ && !timer_.only_looking()) {
    run_pass(now);
  } else {
    refresh_view(now);
  }
}

void Loop::take_refusal(const StartJob& start, const Refusal& refusal, Moment now) {
  services_.log(LogLevel::warning, fmt::format("job {} was not started on {}: {}", start.job->id,
                                               nodes_of(start.allocation), refusal.message));
  try_commit(record_refusal(*start.job, refusal, *config_, ledger_, now.wall));
  timer_.read_nodes_next();
  timer_.poll_by(now.steady);
}

// Once one victim cannot be moved, the others would be moved in vain.
void Loop::take_answer(const ActOnJob& act, const std::optional<Refusal>& refusal, Moment now) {
  const auto& intervention = act.intervention;
  const auto deed = fmt::format("{} {}", past_of(intervention.act), grounds_of(intervention));
  const auto news = refusal ? fmt::format("could not be {}: {}", deed, refusal->message) : "is " + deed;
  run_program(
      notification(config_->programs, tag_of(intervention), fmt::format("job '{}' {}", act.job->short_id(), news)));
  services_.log(refusal ? LogLevel::warning : LogLevel::notice, fmt::format("job {} {}", act.job->id, news));
  timer_.read_nodes_next();
  timer_.poll_by(now.steady);
  if (!refusal) return;
  auto record = ledger_.draft(act.job->id, act.job->created);
  record_failure(record, refusal->message);
  LedgerChanges changes;
  changes.put(act.job->id, std::move(record));
  try_commit(changes);
  withdraw([&](const Call& call) {
    const auto* other = std::get_if<ActOnJob>(&call);
    return other != nullptr && other->intervention.cause == Intervention::Cause::preemption &&
           other->intervention.act != Act::resume && intervention.act != Act::resume &&
           other->intervention.subject == intervention.subject;
  });
}

// A start that was under way keeps its record: it may have happened, and only a read can tell.
void Loop::take_fault(std::string fault, Moment now) {
  if (fault != status_.manager_fault) services_.log(LogLevel::error, fault);
  status_.manager_fault = std::move(fault);
  timer_.fail(now.steady, *config_);
  watched_ = false;
  if (unsent_.empty()) return;
  withdraw(every_call);
  refresh_view(now);
}

void Loop::run_pass(Moment now) {
  auto plan = scheduler_.schedule(*cluster_, ledger_, now.wall);
  auto changes = plan.changes;
  if (acts()) queue_actions(plan, changes);
  unsent_expire_.reset();
  const bool stored = try_commit(changes);
  if (!stored) unsent_.clear();
  plan_next_poll(plan, now);
  services_.log(LogLevel::pass,
                fmt::format("pass: {}, {} waiting, {} to start", counted(std::ssize(plan.decisions), "job"),
                            plan.queue.size(), plan.starts.size()));
  show(std::move(plan), stored ? View::Effect::made : View::Effect::put_off);
  if (!stored) return;
  log_restraints(*status_.view);
  if (acts()) commenter_.review(status_.view);
}

// A node launches its jobs one after another, so the starts go round the nodes, and all of them work at once.
void Loop::queue_actions(const Plan& plan, LedgerChanges& changes) {
  std::ranges::move(record_actions(*cluster_, *config_, plan).jobs, std::back_inserter(changes.jobs));
  std::unordered_map<Name, std::size_t> launches;
  std::multimap<std::size_t, StartJob> by_round;
  for (const auto index : plan.starts) {
    const auto& allocation = std::get<Starts>(plan.decisions[index].verdict).allocation;
    by_round.emplace(launches[allocation.front().node]++, StartJob{cluster_->jobs()[index], allocation});
  }
  for (auto& [round, start] : by_round) unsent_.emplace_back(std::move(start));
  for (const auto& [index, intervention] : plan.interventions) {
    const auto& record = plan.decisions[index].record;
    const auto why = fmt::format("{}{} {}", comment_signature, past_of(intervention.act), grounds_of(intervention));
    unsent_.emplace_back(
        ActOnJob{cluster_->jobs()[index], intervention, printable(why), record ? record->intervention : std::nullopt});
  }
}

// If this cannot be stored, later reads will find no trace of the starts, and drop them then.
void Loop::withdraw(const std::function<bool(const Call&)>& which) {
  LedgerChanges changes;
  const auto undo = [&](const Job& job, const auto& edit) {
    auto record = ledger_.draft(job.id, job.created);
    edit(record);
    changes.put(job.id, std::move(record));
  };
  std::erase_if(unsent_, [&](const Call& call) {
    if (!which(call)) return false;
    if (const auto* start = std::get_if<StartJob>(&call))
      undo(*start->job, [](JobRecord& record) { record.start.reset(); });
    if (const auto* act = std::get_if<ActOnJob>(&call))
      undo(*act->job, [&](JobRecord& record) { record.intervention = act->earlier; });
    return true;
  });
  try_commit(changes);
}

// A start is looked for after a second, and then less and less often while it stays unconfirmed.
void Loop::plan_next_poll(const Plan& plan, Moment now) {
  const auto poll_in = [&](Seconds delay) {
    timer_.poll_by(now.steady + std::clamp(delay, 1s, config_->poll_interval));
  };
  for (const auto& change : {plan.next_change, plan.next_period}) {
    if (change) poll_in(*change - now.wall);
  }
  if (!unsent_.empty()) poll_in(1s);
  for (const auto& decision : plan.decisions) {
    if (!decision.record) continue;
    if (const auto& start = decision.record->start; start && !start->confirmed) poll_in(now.wall - start->at);
    if (const auto& last = decision.record->intervention; last && last->is_pending())
      poll_in((now.wall - last->at) / 4);
  }
}

// A pass over the last read that starts nothing. A deferral or hold that it shows is stored, so it can be released.
void Loop::refresh_view(Moment now) {
  if (!cluster_) return;
  auto plan = scheduler_.schedule(*cluster_, ledger_, now.wall);
  const bool stored = try_commit(plan.changes);
  show(std::move(plan), View::Effect::put_off);
  if (stored) log_restraints(*status_.view);
}

void Loop::show(Plan plan, View::Effect effect) {
  status_.view = std::make_shared<const View>(cluster_, config_, std::move(plan),
                                              acts() ? effect : View::Effect::supposed, status_.view.get());
}

bool Loop::try_commit(const LedgerChanges& changes) {
  if (changes.empty()) return true;
  try {
    services_.commit(changes);
  } catch (const Error& error) {
    if (status_.store_fault != error.what()) {
      services_.log(LogLevel::error,
                    fmt::format("nothing is started while the state cannot be saved: {}", error.what()));
    }
    status_.store_fault = error.what();
    return false;
  }
  status_.store_fault.clear();
  ledger_.apply(changes);
  return true;
}

void Loop::log_restraints(const View& view) const {
  for (const auto& [id, record] : view.plan().changes.jobs) {
    if (!record || !is_newly_restrained(*record, view.plan().now)) continue;
    if (const auto index = view.cluster().find_job(id)) {
      const auto text = brief(view, *index);
      services_.log(LogLevel::notice, fmt::format("job {}: {}", id, text));
      run_program(notification(config_->programs, record->batch_hold ? "JOBHOLD" : "JOBDEFER",
                               fmt::format("job '{}': {}", view.job(*index).short_id(), text)));
    }
  }
}

void Loop::run_program(std::optional<ProgramCall> call) const {
  if (call && acts()) services_.run(std::move(*call));
}

void Loop::commit_or_throw(const LedgerChanges& changes) {
  if (try_commit(changes)) return;
  services_.publish(status_);
  throw NotSaved{"the change could not be saved, and is not made: {}", status_.store_fault};
}

std::shared_ptr<const View> Loop::amend(const Amendment& amendment, Moment now) {
  commit_or_throw(amendment(ledger_, *status_.view));
  withdraw(every_call);
  timer_.poll_by(now.steady);
  refresh_view(now);
  services_.publish(status_);
  return status_.view;
}

void Loop::reconfigure(std::shared_ptr<const Config> config, Moment now) {
  scheduler_ = Scheduler{config};
  accountant_ = Accountant{*config};
  config_ = std::move(config);
  withdraw(every_call);
  timer_.read_nodes_next();
  timer_.poll_by(now.steady);
  refresh_view(now);
  services_.publish(status_);
}

std::vector<std::string> Loop::change_holds(const HoldChange& change, std::span<const Job* const> jobs, Moment now) {
  commit_or_throw(lanai::change_holds(change, jobs, ledger_, now.wall));
  std::unordered_set<std::string> unsent;
  // A preemptor that is held has no more need of its victims.
  withdraw([&](const Call& call) {
    const auto* start = std::get_if<StartJob>(&call);
    if (start == nullptr) return true;
    const auto& record = ledger_.find(start->job->id, start->job->created);
    return record && record->held() && unsent.insert(start->job->id).second;
  });
  std::vector<std::string> too_late;
  for (const auto* job : jobs) {
    const auto& record = ledger_.find(job->id, job->created);
    const bool sent = record && record->start && !unsent.contains(job->id);
    if (!change.release && (sent || !is_waiting(job->state))) too_late.push_back(job->id);
  }
  timer_.poll_by(now.steady);
  refresh_view(now);
  services_.publish(status_);
  return too_late;
}

}  // namespace lanai

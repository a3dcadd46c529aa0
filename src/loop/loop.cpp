#include "loop/loop.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "explain/brief.hpp"
#include "explain/interventions.hpp"
#include "explain/phrases.hpp"
#include "policy/chosen_qos.hpp"
#include "policy/interventions.hpp"
#include "policy/starts.hpp"
#include "policy/statistics.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

// The server would start a job that has been held or altered since it was read, so a read is acted on only for this
// long, or for ten times what the read and the pass took.
constexpr SteadyClock::duration shelf_life = 2s;

// Whether a pass has newly deferred the job, or given it a batch hold.
bool is_newly_restrained(const JobRecord& record, Instant now) {
  return (record.deferral && record.deferral->since == now) ||
         (record.batch_hold && record.batch_hold->reason && record.batch_hold->since == now);
}

}  // namespace

Loop::Loop(std::shared_ptr<const Config> config, Ledger ledger, Services services)
    : config_{std::move(config)},
      scheduler_{config_},
      accountant_{*config_, Accountant::Purpose::statistics},
      ledger_{std::move(ledger)},
      services_{std::move(services)},
      status_{.config = config_,
              .controls = ledger_.controls,
              .usage = std::make_shared<const UsageBook>(ledger_.accounts.usage),
              .tallies = std::make_shared<const Tallies>(ledger_.tallies)} {
  services_.publish(status_);
}

std::optional<Call> Loop::next_call(Moment now) {
  if (outstanding_) return std::nullopt;
  outstanding_ = choose_call(now);
  if (outstanding_) {
    status_.waiting_since = now.steady;
    services_.publish(status_);
  }
  return outstanding_;
}

// Starts and interventions come before the next read, which settles them, and so do users' orders unless the read is
// long overdue. Comments come last.
std::optional<Call> Loop::choose_call(Moment now) {
  if (!unsent_.empty() && unsent_expire_ && now.steady > *unsent_expire_) {
    withdraw_all();
    timer_.poll_by(now.steady);
  }
  if (!unsent_.empty()) {
    if (!unsent_expire_) unsent_expire_ = now.steady + std::max(shelf_life, 10 * (now.steady - timer_.began()));
    auto action = std::move(unsent_.front());
    unsent_.pop_front();
    commenter_.give_way(now.steady);
    return action;
  }
  if (auto call = choose_order(now)) return call;
  if (now.steady >= timer_.due()) {
    const auto charged_until =
        std::max(ledger_.accounts.until, services_.inherit ? services_.inherited_until : Instant{});
    const bool has_missed_ends = !watched_ && charged_until != Instant{};
    return ReadCluster{timer_.begin(now.steady, *config_),
                       has_missed_ends ? std::optional{charged_until} : std::nullopt};
  }
  return status_.manager_fault.empty() ? commenter_.next(now.steady) : std::nullopt;
}

SteadyTime Loop::next_due() const {
  if (outstanding_) return SteadyTime::max();
  if (!unsent_.empty()) return {};
  if (!orders_.empty() && is_ready(orders_.front())) return {};
  return std::min(timer_.due(), status_.manager_fault.empty() ? commenter_.due() : SteadyTime::max());
}

void Loop::complete(Outcome outcome, Moment now) {
  const auto call = std::exchange(outstanding_, std::nullopt).value_or(ReadCluster{});
  status_.waiting_since.reset();
  services_.publish(status_);
  if (outcome.refusal) status_.vitals.note_failure(name_of(call), outcome.refusal->message, now.wall);
  OrderResult result{outcome.refusal ? "the resource manager refused: " + outcome.refusal->message : ""};
  if (!outcome.fault.empty()) {
    result.error = "it is not known whether the request took effect: " + outcome.fault;
    take_fault(call, std::move(outcome.fault), now);
  } else if (const auto* start = std::get_if<StartJob>(&call)) {
    result.allocation = start->allocation;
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
  finish_order(std::move(result));
}

void Loop::take_reading(Reading reading, Moment now) {
  timer_.succeed(now.steady);
  if (!std::exchange(status_.manager_fault, "").empty())
    services_.log(LogLevel::notice, "the resource manager answers again");
  if (reading.warnings != warnings_) {
    warnings_ = std::move(reading.warnings);
    for (const auto& warning : warnings_) services_.log(LogLevel::warning, warning);
  }
  as_read_ = std::move(reading.cluster);
  status_.vitals.note_read(*as_read_, now.steady - timer_.began(), now.wall);
  if (!take_over(now)) return;
  cluster_ = with_chosen_qos(as_read_, ledger_);
  status_.read_at = timer_.began();
  auto reckoning = accountant_.reckon(*cluster_, ledger_, now.wall, {watched_, reading.ended});
  auto changes = settle(*cluster_, *config_, ledger_, now.wall);
  changes.accounts = std::move(reckoning.changes);
  count_ended(reckoning.ended, *config_, ledger_, now.wall, changes);
  watched_ = try_commit(changes);
  if (!watched_) reckoning.ended.clear();  // they will be found again
  for (const auto& ended : reckoning.ended) run_program(feedback(config_->programs, ended));
  write_statistics();
  const auto& controls = ledger_.controls;
  if (watched_ && !timer_.only_looking() && !controls.is_stopped(now.wall)) {
    run_pass(now);
    count_down(now);
    return;
  }
  if (controls.is_stopped(now.wall))
    timer_.poll_by(now.steady + std::min(controls.stopped.end - now.wall, config_->poll_interval));
  refresh_view(now);
}

// Until Maui's holds are stored, there is no pass and no View.
bool Loop::take_over(Moment now) {
  if (services_.inherit && !try_commit(services_.inherit(*as_read_, ledger_, now.wall))) return false;
  services_.inherit = nullptr;
  return true;
}

void Loop::write_statistics() {
  if (ledger_.unwritten.empty()) return;
  try {
    services_.record(ledger_.unwritten);
    commit_or_throw({.lines_written = true});
    statistics_fault_.clear();
  } catch (const Error& error) {
    if (std::exchange(statistics_fault_, error.what()) == error.what()) return;
    services_.log(LogLevel::warning, fmt::format("{}; its lines are kept until it can be written", error.what()));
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
  if (!refusal && intervention.cause == Intervention::Cause::preemption && intervention.act != Act::resume) {
    auto& sums = status_.vitals.sums;
    const auto lost = intervention.act == Act::requeue ? now.wall - act.job->started.value_or(now.wall) : 0s;
    ++sums.preemptions;
    sums.proc_seconds_preempted += static_cast<double>(act.job->procs() * lost.count());
  }
  if (!refusal) return;
  auto record = ledger_.draft(act.job->id, act.job->created);
  record_failure(record, refusal->message);
  // Whoever gave the command has heard of it, and a suspension by the scheduler must still be undone by it.
  if (intervention.cause == Intervention::Cause::command) record.intervention = act.earlier;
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
void Loop::take_fault(const Call& call, std::string fault, Moment now) {
  status_.vitals.note_failure(name_of(call), fault, now.wall);
  if (fault != status_.manager_fault) services_.log(LogLevel::error, fault);
  status_.manager_fault = std::move(fault);
  timer_.fail(now.steady, *config_);
  watched_ = false;
  refuse_orders("the resource manager fails: " + status_.manager_fault);
  if (unsent_.empty()) return;
  withdraw_all();
  refresh_view(now);
}

void Loop::run_pass(Moment now) {
  auto plan = scheduler_.schedule(*cluster_, ledger_, now.wall);
  ++status_.vitals.iterations;
  auto changes = plan.changes;
  if (acts()) queue_actions(plan, changes);
  unsent_expire_.reset();
  const bool stored = try_commit(changes);
  if (!stored) unsent_.clear();
  withdraw_starts_to_be_cancelled();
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
    unsent_.emplace_back(act_on(cluster_->jobs()[index], intervention, record ? record->intervention : std::nullopt));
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

void Loop::withdraw_all() {
  withdraw([](const Call& /*unused*/) { return true; });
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
  show(std::move(plan), ledger_.controls.is_stopped(now.wall) ? View::Effect::stopped : View::Effect::put_off);
  if (stored) log_restraints(*status_.view);
}

void Loop::show(Plan plan, View::Effect effect) {
  status_.view = std::make_shared<const View>(
      cluster_, config_, std::move(plan), acts() || effect == View::Effect::stopped ? effect : View::Effect::supposed,
      status_.view.get());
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
  status_.controls = ledger_.controls;
  if (changes.accounts && !changes.accounts->slices.empty())
    status_.usage = std::make_shared<const UsageBook>(ledger_.accounts.usage);
  if (!changes.tallies.empty()) status_.tallies = std::make_shared<const Tallies>(ledger_.tallies);
  for (const auto& deed : changes.deeds)
    services_.log(LogLevel::notice,
                  fmt::format("{}{}{} {}", deed.user, deed.host.empty() ? "" : "@", deed.host, deed.what));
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

}  // namespace lanai

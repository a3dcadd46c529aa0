// The Loop's calls to the resource managers, and their outcomes.
#include "daemon/loop/loop.hpp"

#include <algorithm>
#include <utility>

#include "base/overloaded.hpp"
#include "explain/wording/interventions.hpp"
#include "explain/wording/phrases.hpp"
#include "sched/policy/clock_jump.hpp"
#include "sched/policy/interventions.hpp"
#include "sched/policy/starts.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

// The server would start a job that has been held or altered since it was read, so a read is acted on only for this
// long, or for ten times what the read and the pass took.
constexpr SteadyClock::duration shelf_life = 2s;
// The wall clock is read in whole seconds, so a difference of one means nothing.
constexpr Seconds least_jump = 2s;

}  // namespace

Loop::Loop(std::shared_ptr<const Config> config, SchedulerState state, Services services)
    : written_{std::move(config)},
      config_{written_},
      scheduler_{config_},
      accountant_{*config_, Accountant::Purpose::statistics},
      state_{std::move(state)},
      services_{std::move(services)},
      merger_{config_->managers.size()},
      status_{.config = config_,
              .managers = std::vector<ManagerStatus>(config_->managers.size()),
              .controls = state_.controls,
              .usage = std::make_shared<const FairshareUsage>(state_.accounts.usage),
              .tallies = std::make_shared<const JobStatisticsByCredential>(state_.tallies),
              .reservation_records = std::make_shared<const ReservationRecords>(state_.reservation_records),
              .runtime_histories = std::make_shared<const RuntimeHistories>(state_.runtime_histories)} {
  const auto charged_until = std::max(state_.accounts.until, services_.inherit ? services_.inherited_until : Instant{});
  while (sessions_.size() < config_->managers.size())
    sessions_.push_back({.number = sessions_.size(), .last_seen = charged_until});
  describe_bank();
  services_.publish(status_);
}

void Loop::wake(Moment now) {
  for (auto& session : sessions_) session.timer.wake(now.steady, *config_);
}

void Loop::look() {
  for (auto& session : sessions_) session.timer.look();
}

void Loop::poll_all_by(SteadyTime time) {
  for (auto& session : sessions_) session.timer.poll_by(time);
}

void Loop::log(const RmSession& session, LogLevel level, std::string_view message) const {
  services_.log(level, sessions_.size() > 1
                           ? fmt::format("RMCFG[{}]: {}", config_->managers[session.number].label(), message)
                           : std::string{message});
}

bool Loop::follow_clock(Moment now) {
  const auto [wall, steady] = clock_.value_or(now);
  const auto jump = now.wall - wall - std::chrono::round<Seconds>(now.steady - steady);
  // A clock that stands still has not been set.
  if (std::chrono::abs(jump) >= least_jump && now.wall != wall) {
    if (!try_commit(follow_clock_jump(state_, jump))) return false;
    if (reckoned_) *reckoned_ += jump;
    services_.log(LogLevel::warning, fmt::format("the clock has been set {} by {}", jump > 0s ? "forward" : "back",
                                                 format_duration(std::chrono::abs(jump))));
  }
  clock_ = now;
  return true;
}

std::optional<RmCall> Loop::next_call(Moment now, std::size_t manager) {
  follow_clock(now);
  auto& session = sessions_.at(manager);
  if (session.outstanding) return std::nullopt;
  session.outstanding = choose_call(session, now);
  if (session.outstanding) {
    status_of(session).waiting_since = now.steady;
    services_.publish(status_);
  }
  return session.outstanding;
}

// Starts, interventions and answers come before the next read, which settles them, and so do users' orders unless the
// read is long overdue. Comments come last.
std::optional<RmCall> Loop::choose_call(RmSession& session, Moment now) {
  auto& timer = session.timer;
  if (!session.unsent.empty() && session.unsent_expire && now.steady > *session.unsent_expire) {
    withdraw_all(session);
    timer.poll_by(now.steady);
  }
  if (!session.unsent.empty()) {
    if (!session.unsent_expire)
      session.unsent_expire = now.steady + std::max(shelf_life, 10 * (now.steady - timer.began()));
    auto action = std::move(session.unsent.front());
    session.unsent.pop_front();
    session.commenter.give_way(now.steady);
    return action;
  }
  if (auto call = choose_order(session, now)) return call;
  if (auto answer = std::exchange(session.answer, std::nullopt); answer && !fails(session)) return answer;
  if (now.steady >= timer.due()) {
    const bool has_missed_ends = !session.watched && session.last_seen != Instant{};
    const auto since = session.last_seen <= now.wall ? session.last_seen : now.wall - 1h;  // the clock has gone back
    return ReadCluster{timer.begin(now.steady, *config_), has_missed_ends ? std::optional{since} : std::nullopt};
  }
  return fails(session) ? std::nullopt : session.commenter.next(now.steady);
}

SteadyTime Loop::next_due(const RmSession& session) const {
  if (session.outstanding) return SteadyTime::max();
  if (!session.unsent.empty() || session.answer || has_order_ready(session)) return {};
  return std::min(session.timer.due(), fails(session) ? SteadyTime::max() : session.commenter.due());
}

SteadyTime Loop::next_due() const {
  auto due = charges() ? am_queue_.due(state_.funds) : SteadyTime::max();
  for (const auto& session : sessions_) due = std::min(due, next_due(session));
  return due;
}

void Loop::complete(RmOutcome outcome, Moment now, std::size_t manager) {
  follow_clock(now);
  auto& session = sessions_.at(manager);
  const auto call = std::exchange(session.outstanding, std::nullopt).value_or(ReadCluster{});
  const auto& refusal = outcome.refusal;
  status_of(session).waiting_since.reset();
  services_.publish(status_);
  if (refusal) status_of(session).note_failure(name_of(call), refusal->message, now.wall);
  JobCommandResult result{refusal ? "the resource manager refused: " + refusal->message : ""};
  const Overloaded take{
      [&](const ReadCluster& /*unused*/) {
        status_of(session).capabilities = outcome.capabilities;
        take_reading(session, std::move(outcome.reading), now);
      },
      [&](const StartJob& start) {
        result.allocation = start.allocation;
        refusal ? take_refusal(session, start, *refusal, now) : take_start(start);
      },
      [&](const ActOnJob& act) { take_answer(session, act, refusal, now); },
      [&](const AnswerRmRequest& answer) {
        if (refusal)
          log(session, LogLevel::warning,
              fmt::format("the answer about {} was refused: {}", answer.rm_request->job.id, refusal->message));
      },
      [&](const auto& remark) {
        if (refusal) session.commenter.note_refusal(remark);
      }};
  if (outcome.fault.empty()) {
    std::visit(take, call);
  } else {
    result.error = "it is not known whether the request took effect: " + outcome.fault;
    take_fault(session, call, std::move(outcome.fault), now);
  }
  services_.publish(status_);
  session.finish_order(std::move(result));
}

void Loop::take_start(const StartJob& start) const {
  services_.log(LogLevel::start, fmt::format("job {} started on {}", start.job->id, nodes_of(start.allocation)));
  const auto* record = state_.find(start.job->id, start.job->created).get();
  services_.started(record != nullptr && record->start && record->start->backfilled);
}

void Loop::take_refusal(RmSession& session, const StartJob& start, const Refusal& refusal, Moment now) {
  services_.log(LogLevel::warning, fmt::format("job {} was not started on {}: {}", start.job->id,
                                               nodes_of(start.allocation), refusal.message));
  try_commit(record_refusal(*start.job, refusal, *config_, state_, now.wall));
  session.timer.read_nodes_next();
  session.timer.poll_by(now.steady);
}

// Once one victim cannot be moved, the others would be moved in vain.
void Loop::take_answer(RmSession& session, const ActOnJob& act, const std::optional<Refusal>& refusal, Moment now) {
  const auto& intervention = act.intervention;
  const auto audit_record = fmt::format("{} {}", past_of(intervention.act), grounds_of(intervention));
  const auto news = refusal ? fmt::format("could not be {}: {}", audit_record, refusal->message) : "is " + audit_record;
  run_program(
      notification(config_->programs, tag_of(intervention), fmt::format("job '{}' {}", act.job->short_id(), news)));
  services_.log(refusal ? LogLevel::warning : LogLevel::notice, fmt::format("job {} {}", act.job->id, news));
  session.timer.read_nodes_next();
  session.timer.poll_by(now.steady);
  if (!refusal && intervention.cause == Intervention::Cause::preemption && intervention.act != JobAction::resume) {
    auto& sums = status_.stats.sums;
    const auto lost = intervention.act == JobAction::requeue ? now.wall - act.job->started.value_or(now.wall) : 0s;
    ++sums.preemptions;
    sums.proc_seconds_preempted += static_cast<double>(act.job->procs() * lost.count());
  }
  if (!refusal) return;
  auto record = state_.draft(act.job->id, act.job->created);
  record_failure(record, refusal->message);
  // Whoever gave the command has heard of it, and a suspension by the scheduler must still be undone by it.
  if (intervention.cause == Intervention::Cause::command) record.intervention = act.earlier;
  StateUpdate changes;
  changes.put(act.job->id, std::move(record));
  try_commit(changes);
  withdraw(session, [&](const RmCall& call) {
    const auto* other = std::get_if<ActOnJob>(&call);
    return other != nullptr && other->intervention.cause == Intervention::Cause::preemption &&
           other->intervention.act != JobAction::resume && intervention.act != JobAction::resume &&
           other->intervention.subject == intervention.subject;
  });
}

// A start that was under way keeps its record: it may have happened, and only a read can tell.
void Loop::take_fault(RmSession& session, const RmCall& call, std::string fault, Moment now) {
  auto& status = status_of(session);
  const bool leaves_others = sessions_.size() > 1 && !fails(session) && cluster_;
  status.note_failure(name_of(call), fault, now.wall);
  if (fault != status.fault) log(session, LogLevel::error, fault);
  status.fault = std::move(fault);
  session.timer.fail(now.steady, *config_);
  session.watched = false;
  session.refuse_orders("the resource manager fails: " + status.fault);
  if (session.unsent.empty() && !leaves_others) return;
  withdraw_all(session);
  if (leaves_others) {
    merger_.strand(session.number);
    assemble();
    poll_all_by(now.steady);
  }
  refresh_view(now);
}

// If this cannot be stored, later reads will find no trace of the starts, and drop them then.
void Loop::withdraw(RmSession& session, const std::function<bool(const RmCall&)>& which) {
  StateUpdate changes;
  const auto undo = [&](const Job& job, const auto& edit) {
    auto record = state_.draft(job.id, job.created);
    edit(record);
    changes.put(job.id, std::move(record));
  };
  std::erase_if(session.unsent, [&](const RmCall& call) {
    if (!which(call)) return false;
    if (const auto* start = std::get_if<StartJob>(&call))
      undo(*start->job, [](JobRecord& record) { record.start.reset(); });
    if (const auto* act = std::get_if<ActOnJob>(&call))
      undo(*act->job, [&](JobRecord& record) { record.intervention = act->earlier; });
    return true;
  });
  try_commit(changes);
}

void Loop::withdraw(const std::function<bool(const RmCall&)>& which) {
  for (auto& session : sessions_) withdraw(session, which);
}

void Loop::withdraw_all(RmSession& session) {
  withdraw(session, [](const RmCall& /*unused*/) { return true; });
}

void Loop::withdraw_all() {
  for (auto& session : sessions_) withdraw_all(session);
}

bool Loop::try_commit(const StateUpdate& changes) {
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
  state_.apply(changes);
  status_.controls = state_.controls;
  if (changes.accounts && !changes.accounts->slices.empty())
    status_.usage = std::make_shared<const FairshareUsage>(state_.accounts.usage);
  if (!changes.tallies.empty()) status_.tallies = std::make_shared<const JobStatisticsByCredential>(state_.tallies);
  if (changes.reservation_records)
    status_.reservation_records = std::make_shared<const ReservationRecords>(state_.reservation_records);
  if (!changes.runtime_histories.empty())
    status_.runtime_histories = std::make_shared<const RuntimeHistories>(state_.runtime_histories);
  for (const auto& audit_record : changes.audit_records)
    services_.log(LogLevel::notice, fmt::format("{}{}{} {}", audit_record.user, audit_record.host.empty() ? "" : "@",
                                                audit_record.host, audit_record.what));
  return true;
}

void Loop::run_program(std::optional<ProgramCall> call) const {
  if (call && acts()) services_.run(std::move(*call));
}

}  // namespace lanai

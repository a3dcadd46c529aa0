// The Loop's calls to the resource managers, and their outcomes.
#include "loop/loop.hpp"

#include <algorithm>
#include <utility>

#include "base/overloaded.hpp"
#include "explain/interventions.hpp"
#include "explain/phrases.hpp"
#include "policy/clock_jump.hpp"
#include "policy/interventions.hpp"
#include "policy/starts.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

// The server would start a job that has been held or altered since it was read, so a read is acted on only for this
// long, or for ten times what the read and the pass took.
constexpr SteadyClock::duration shelf_life = 2s;
// The wall clock is read in whole seconds, so a difference of one means nothing.
constexpr Seconds least_jump = 2s;

}  // namespace

Loop::Loop(std::shared_ptr<const Config> config, Ledger ledger, Services services)
    : written_{std::move(config)},
      config_{written_},
      scheduler_{config_},
      accountant_{*config_, Accountant::Purpose::statistics},
      ledger_{std::move(ledger)},
      services_{std::move(services)},
      federation_{config_->managers.size()},
      status_{.config = config_,
              .managers = std::vector<ManagerStatus>(config_->managers.size()),
              .controls = ledger_.controls,
              .usage = std::make_shared<const UsageBook>(ledger_.accounts.usage),
              .tallies = std::make_shared<const Tallies>(ledger_.tallies),
              .bookings = std::make_shared<const Bookings>(ledger_.bookings),
              .habits = std::make_shared<const Habits>(ledger_.habits)} {
  const auto charged_until =
      std::max(ledger_.accounts.until, services_.inherit ? services_.inherited_until : Instant{});
  while (channels_.size() < config_->managers.size())
    channels_.push_back({.number = channels_.size(), .last_seen = charged_until});
  describe_bank();
  services_.publish(status_);
}

void Loop::wake(Moment now) {
  for (auto& channel : channels_) channel.timer.wake(now.steady, *config_);
}

void Loop::look() {
  for (auto& channel : channels_) channel.timer.look();
}

void Loop::poll_all_by(SteadyTime time) {
  for (auto& channel : channels_) channel.timer.poll_by(time);
}

void Loop::log(const Channel& channel, LogLevel level, std::string_view message) const {
  services_.log(level, channels_.size() > 1
                           ? fmt::format("RMCFG[{}]: {}", config_->managers[channel.number].label(), message)
                           : std::string{message});
}

bool Loop::follow_clock(Moment now) {
  const auto [wall, steady] = clock_.value_or(now);
  const auto jump = now.wall - wall - std::chrono::round<Seconds>(now.steady - steady);
  // A clock that stands still has not been set.
  if (std::chrono::abs(jump) >= least_jump && now.wall != wall) {
    if (!try_commit(follow_clock_jump(ledger_, jump))) return false;
    if (reckoned_) *reckoned_ += jump;
    services_.log(LogLevel::warning, fmt::format("the clock has been set {} by {}", jump > 0s ? "forward" : "back",
                                                 format_duration(std::chrono::abs(jump))));
  }
  clock_ = now;
  return true;
}

std::optional<Call> Loop::next_call(Moment now, std::size_t manager) {
  follow_clock(now);
  auto& channel = channels_.at(manager);
  if (channel.outstanding) return std::nullopt;
  channel.outstanding = choose_call(channel, now);
  if (channel.outstanding) {
    status_of(channel).waiting_since = now.steady;
    services_.publish(status_);
  }
  return channel.outstanding;
}

// Starts, interventions and answers come before the next read, which settles them, and so do users' orders unless the
// read is long overdue. Comments come last.
std::optional<Call> Loop::choose_call(Channel& channel, Moment now) {
  auto& timer = channel.timer;
  if (!channel.unsent.empty() && channel.unsent_expire && now.steady > *channel.unsent_expire) {
    withdraw_all(channel);
    timer.poll_by(now.steady);
  }
  if (!channel.unsent.empty()) {
    if (!channel.unsent_expire)
      channel.unsent_expire = now.steady + std::max(shelf_life, 10 * (now.steady - timer.began()));
    auto action = std::move(channel.unsent.front());
    channel.unsent.pop_front();
    channel.commenter.give_way(now.steady);
    return action;
  }
  if (auto call = choose_order(channel, now)) return call;
  if (auto answer = std::exchange(channel.answer, std::nullopt); answer && !fails(channel)) return answer;
  if (now.steady >= timer.due()) {
    const bool has_missed_ends = !channel.watched && channel.last_seen != Instant{};
    const auto since = channel.last_seen <= now.wall ? channel.last_seen : now.wall - 1h;  // the clock has gone back
    return ReadCluster{timer.begin(now.steady, *config_), has_missed_ends ? std::optional{since} : std::nullopt};
  }
  return fails(channel) ? std::nullopt : channel.commenter.next(now.steady);
}

SteadyTime Loop::next_due(const Channel& channel) const {
  if (channel.outstanding) return SteadyTime::max();
  if (!channel.unsent.empty() || channel.answer || has_order_ready(channel)) return {};
  return std::min(channel.timer.due(), fails(channel) ? SteadyTime::max() : channel.commenter.due());
}

SteadyTime Loop::next_due() const {
  auto due = charges() ? teller_.due(ledger_.funds) : SteadyTime::max();
  for (const auto& channel : channels_) due = std::min(due, next_due(channel));
  return due;
}

void Loop::complete(Outcome outcome, Moment now, std::size_t manager) {
  follow_clock(now);
  auto& channel = channels_.at(manager);
  const auto call = std::exchange(channel.outstanding, std::nullopt).value_or(ReadCluster{});
  const auto& refusal = outcome.refusal;
  status_of(channel).waiting_since.reset();
  services_.publish(status_);
  if (refusal) status_of(channel).note_failure(name_of(call), refusal->message, now.wall);
  OrderResult result{refusal ? "the resource manager refused: " + refusal->message : ""};
  const Overloaded take{
      [&](const ReadCluster& /*unused*/) {
        status_of(channel).abilities = outcome.abilities;
        take_reading(channel, std::move(outcome.reading), now);
      },
      [&](const StartJob& start) {
        result.allocation = start.allocation;
        refusal ? take_refusal(channel, start, *refusal, now) : take_start(start);
      },
      [&](const ActOnJob& act) { take_answer(channel, act, refusal, now); },
      [&](const AnswerPetition& answer) {
        if (refusal)
          log(channel, LogLevel::warning,
              fmt::format("the answer about {} was refused: {}", answer.petition->job.id, refusal->message));
      },
      [&](const auto& remark) {
        if (refusal) channel.commenter.note_refusal(remark);
      }};
  if (outcome.fault.empty()) {
    std::visit(take, call);
  } else {
    result.error = "it is not known whether the request took effect: " + outcome.fault;
    take_fault(channel, call, std::move(outcome.fault), now);
  }
  services_.publish(status_);
  channel.finish_order(std::move(result));
}

void Loop::take_start(const StartJob& start) const {
  services_.log(LogLevel::start, fmt::format("job {} started on {}", start.job->id, nodes_of(start.allocation)));
  const auto* record = ledger_.find(start.job->id, start.job->created).get();
  services_.started(record != nullptr && record->start && record->start->backfilled);
}

void Loop::take_refusal(Channel& channel, const StartJob& start, const Refusal& refusal, Moment now) {
  services_.log(LogLevel::warning, fmt::format("job {} was not started on {}: {}", start.job->id,
                                               nodes_of(start.allocation), refusal.message));
  try_commit(record_refusal(*start.job, refusal, *config_, ledger_, now.wall));
  channel.timer.read_nodes_next();
  channel.timer.poll_by(now.steady);
}

// Once one victim cannot be moved, the others would be moved in vain.
void Loop::take_answer(Channel& channel, const ActOnJob& act, const std::optional<Refusal>& refusal, Moment now) {
  const auto& intervention = act.intervention;
  const auto deed = fmt::format("{} {}", past_of(intervention.act), grounds_of(intervention));
  const auto news = refusal ? fmt::format("could not be {}: {}", deed, refusal->message) : "is " + deed;
  run_program(
      notification(config_->programs, tag_of(intervention), fmt::format("job '{}' {}", act.job->short_id(), news)));
  services_.log(refusal ? LogLevel::warning : LogLevel::notice, fmt::format("job {} {}", act.job->id, news));
  channel.timer.read_nodes_next();
  channel.timer.poll_by(now.steady);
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
  withdraw(channel, [&](const Call& call) {
    const auto* other = std::get_if<ActOnJob>(&call);
    return other != nullptr && other->intervention.cause == Intervention::Cause::preemption &&
           other->intervention.act != Act::resume && intervention.act != Act::resume &&
           other->intervention.subject == intervention.subject;
  });
}

// A start that was under way keeps its record: it may have happened, and only a read can tell.
void Loop::take_fault(Channel& channel, const Call& call, std::string fault, Moment now) {
  auto& status = status_of(channel);
  const bool leaves_others = channels_.size() > 1 && !fails(channel) && cluster_;
  status.note_failure(name_of(call), fault, now.wall);
  if (fault != status.fault) log(channel, LogLevel::error, fault);
  status.fault = std::move(fault);
  channel.timer.fail(now.steady, *config_);
  channel.watched = false;
  channel.refuse_orders("the resource manager fails: " + status.fault);
  if (channel.unsent.empty() && !leaves_others) return;
  withdraw_all(channel);
  if (leaves_others) {
    federation_.strand(channel.number);
    assemble();
    poll_all_by(now.steady);
  }
  refresh_view(now);
}

// If this cannot be stored, later reads will find no trace of the starts, and drop them then.
void Loop::withdraw(Channel& channel, const std::function<bool(const Call&)>& which) {
  LedgerChanges changes;
  const auto undo = [&](const Job& job, const auto& edit) {
    auto record = ledger_.draft(job.id, job.created);
    edit(record);
    changes.put(job.id, std::move(record));
  };
  std::erase_if(channel.unsent, [&](const Call& call) {
    if (!which(call)) return false;
    if (const auto* start = std::get_if<StartJob>(&call))
      undo(*start->job, [](JobRecord& record) { record.start.reset(); });
    if (const auto* act = std::get_if<ActOnJob>(&call))
      undo(*act->job, [&](JobRecord& record) { record.intervention = act->earlier; });
    return true;
  });
  try_commit(changes);
}

void Loop::withdraw(const std::function<bool(const Call&)>& which) {
  for (auto& channel : channels_) withdraw(channel, which);
}

void Loop::withdraw_all(Channel& channel) {
  withdraw(channel, [](const Call& /*unused*/) { return true; });
}

void Loop::withdraw_all() {
  for (auto& channel : channels_) withdraw_all(channel);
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
  if (changes.bookings) status_.bookings = std::make_shared<const Bookings>(ledger_.bookings);
  if (!changes.habits.empty()) status_.habits = std::make_shared<const Habits>(ledger_.habits);
  for (const auto& deed : changes.deeds)
    services_.log(LogLevel::notice,
                  fmt::format("{}{}{} {}", deed.user, deed.host.empty() ? "" : "@", deed.host, deed.what));
  return true;
}

void Loop::run_program(std::optional<ProgramCall> call) const {
  if (call && acts()) services_.run(std::move(*call));
}

}  // namespace lanai

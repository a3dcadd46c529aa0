#include "daemon/loop.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "explain/brief.hpp"
#include "explain/phrases.hpp"
#include "policy/starts.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

// The server would start a job that has been held or altered since it was read, so a read is acted on only for this
// long, or for ten times what the read and the pass took.
constexpr SteadyClock::duration shelf_life = 2s;

bool every_job(const Job& /*unused*/) { return true; }

// Whether a pass has newly deferred the job, or given it a batch hold.
bool is_newly_restrained(const JobRecord& record, Instant now) {
  return (record.deferral && record.deferral->since == now) ||
         (record.batch_hold && record.batch_hold->reason && record.batch_hold->since == now);
}

}  // namespace

Loop::Loop(std::shared_ptr<const Config> config, Ledger ledger, Services services)
    : config_{std::move(config)}, scheduler_{config_}, ledger_{std::move(ledger)}, services_{std::move(services)} {}

std::optional<Call> Loop::next_call(Moment now) {
  if (outstanding_) return std::nullopt;
  outstanding_ = choose_call(now);
  if (outstanding_) {
    status_.waiting_since = now.steady;
    services_.publish(status_);
  }
  return outstanding_;
}

// Starts come before the next read, which settles them, and comments come last.
std::optional<Call> Loop::choose_call(Moment now) {
  if (!starts_.empty() && starts_expire_ && now.steady > *starts_expire_) {
    withdraw_starts(every_job);
    timer_.poll_by(now.steady);
  }
  if (!starts_.empty()) {
    if (!starts_expire_) starts_expire_ = now.steady + std::max(shelf_life, 10 * (now.steady - timer_.began()));
    auto start = std::move(starts_.front());
    starts_.pop_front();
    commenter_.give_way(now.steady);
    return start;
  }
  if (now.steady >= timer_.due()) return ReadCluster{timer_.begin(now.steady, *config_)};
  return status_.manager_fault.empty() ? commenter_.next(now.steady) : std::nullopt;
}

SteadyTime Loop::next_due() const {
  if (outstanding_) return SteadyTime::max();
  if (!starts_.empty()) return {};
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
  if (try_commit(settle(*cluster_, *config_, ledger_, now.wall)) && !timer_.only_looking()) {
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

// A start that was under way keeps its record: it may have happened, and only a read can tell.
void Loop::take_fault(std::string fault, Moment now) {
  if (fault != status_.manager_fault) services_.log(LogLevel::error, fault);
  status_.manager_fault = std::move(fault);
  timer_.fail(now.steady, *config_);
  if (starts_.empty()) return;
  withdraw_starts(every_job);
  refresh_view(now);
}

void Loop::run_pass(Moment now) {
  auto plan = scheduler_.schedule(*cluster_, ledger_, now.wall);
  auto changes = plan.changes;
  if (acts()) queue_starts(plan, changes);
  starts_expire_.reset();
  const bool stored = try_commit(changes);
  if (!stored) starts_.clear();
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
void Loop::queue_starts(const Plan& plan, LedgerChanges& changes) {
  std::ranges::move(record_starts(*cluster_, plan, plan.starts).jobs, std::back_inserter(changes.jobs));
  std::unordered_map<Name, std::size_t> launches;
  std::multimap<std::size_t, StartJob> by_round;
  for (const auto index : plan.starts) {
    const auto& allocation = std::get<Starts>(plan.decisions[index].verdict).allocation;
    by_round.emplace(launches[allocation.front().node]++, StartJob{cluster_->jobs()[index], allocation});
  }
  for (auto& [round, start] : by_round) starts_.push_back(std::move(start));
}

// If this cannot be stored, later reads will find no trace of the starts, and drop them then.
void Loop::withdraw_starts(const std::function<bool(const Job&)>& which) {
  LedgerChanges changes;
  std::erase_if(starts_, [&](const StartJob& start) {
    if (!which(*start.job)) return false;
    auto record = ledger_.draft(start.job->id, start.job->created);
    record.start.reset();
    changes.put(start.job->id, std::move(record));
    return true;
  });
  try_commit(changes);
}

// A start is looked for after a second, and then less and less often while it stays unconfirmed.
void Loop::plan_next_poll(const Plan& plan, Moment now) {
  const auto poll_in = [&](Seconds delay) {
    timer_.poll_by(now.steady + std::clamp(delay, 1s, config_->poll_interval));
  };
  if (plan.next_change) poll_in(*plan.next_change - now.wall);
  if (!starts_.empty()) poll_in(1s);
  for (const auto& decision : plan.decisions) {
    if (!decision.record) continue;
    if (const auto& start = decision.record->start; start && !start->confirmed) poll_in(now.wall - start->at);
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
      services_.log(LogLevel::notice, fmt::format("job {}: {}", id, brief(view, *index)));
    }
  }
}

void Loop::reconfigure(std::shared_ptr<const Config> config, Moment now) {
  config_ = std::move(config);
  scheduler_ = Scheduler{config_};
  withdraw_starts(every_job);
  timer_.read_nodes_next();
  timer_.poll_by(now.steady);
  refresh_view(now);
  services_.publish(status_);
}

std::vector<std::string> Loop::change_holds(const HoldChange& change, std::span<const Job* const> jobs, Moment now) {
  if (!try_commit(lanai::change_holds(change, jobs, ledger_, now.wall))) {
    services_.publish(status_);
    throw Error{"the change could not be saved, and is not made: {}", status_.store_fault};
  }
  std::unordered_set<std::string> unsent;
  withdraw_starts([&](const Job& job) {
    const auto& record = ledger_.find(job.id, job.created);
    return record && record->held() && unsent.insert(job.id).second;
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

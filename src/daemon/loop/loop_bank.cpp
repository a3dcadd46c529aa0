// The Loop's dealings with the allocation manager. No pass waits for it: a job that is chosen has its funds asked for,
// and is started by a later pass that finds them set aside.
#include "base/text.hpp"
#include "daemon/loop/loop.hpp"
#include "explain/wording/funds.hpp"
#include "sched/accounting/billing.hpp"

namespace lanai {
namespace {

// Whether a lack of funds for `refused` is one for `other` too.
bool costs_no_less(const Bill& other, const Bill& refused) {
  const auto payer_and_rates = [](const Bill& bill) {
    return std::tie(bill.user, bill.account, bill.queue, bill.qos, bill.machine, bill.node_type);
  };
  return payer_and_rates(other) == payer_and_rates(refused) && other.procs >= refused.procs &&
         other.duration >= refused.duration;
}

}  // namespace

std::optional<AmCall> Loop::next_bank_call(Moment now) {
  follow_clock(now);
  auto call = charges() ? am_queue_.next(state_.funds, now.steady) : std::nullopt;
  if (!call) return std::nullopt;
  StateUpdate changes;
  if (const auto* wish = std::get_if<ReserveFunds>(&*call)) {
    changes.funds.earmarks.emplace_back(wish->id, Lien{wish->created, now.wall, Lien::Stage::asked, wish->bill});
  } else if (auto sending = std::get<SendTransaction>(*call);
             sending.posting.kind == PendingTransaction::Kind::charge && !sending.posting.in_doubt) {
    sending.posting.in_doubt = true;
    changes.funds.outbox.emplace_back(sending.number, sending.posting);
  }
  if (try_commit(changes)) return call;
  am_queue_.put_off(now.steady);
  return std::nullopt;
}

void Loop::complete(AmOutcome outcome, Moment now) {
  follow_clock(now);
  const auto call = am_queue_.finish();
  if (!call) return;
  const auto* wish = std::get_if<ReserveFunds>(&*call);
  if (!outcome.fault.empty()) {
    take_bank_fault(wish, outcome.fault, now);
  } else {
    am_queue_.note_answer();
    const bool is_back = !std::exchange(status_.bank.fault, "").empty();
    if (is_back) services_.log(LogLevel::notice, "the allocation manager answers again");
    // A restart forgets the fault, but not the jobs that it has stopped.
    if (is_back || (wish != nullptr && denial_of(*wish).is_outage)) end_outage(now);
    wish != nullptr ? take_funds(*wish, std::move(outcome), now)
                    : take_receipt(std::get<SendTransaction>(*call), outcome, now);
  }
  describe_bank();
  services_.publish(status_);
}

Denial Loop::denial_of(const ReserveFunds& wish) const {
  return state_.draft(wish.id, wish.created).funding->denial.value_or(Denial{});
}

// The jobs are not asked for one by one: the pass chooses among them all.
void Loop::end_outage(Moment now) {
  am_queue_.withdraw_retries([&](const ReserveFunds& wish) { return denial_of(wish).is_outage; });
  StateUpdate changes;
  for (const auto& [id, record] : state_.jobs) {
    if (!record->funding->denial.value_or(Denial{}).is_outage) continue;
    auto freed = *record;
    freed.funding = {};
    changes.put(id, std::move(freed));
  }
  if (!changes.jobs.empty() && try_commit(changes)) poll_all_by(now.steady);
}

// No job is deferred or cancelled for a fault that may be one posting's alone.
void Loop::take_bank_fault(const ReserveFunds* failed, const std::string& fault, Moment now) {
  const bool starts_anyway = config_->bank.on_failure.value == AmConfig::OnFailure::start;
  am_queue_.note_fault(now.steady);
  auto wishes = failed != nullptr || starts_anyway ? am_queue_.withdraw_all() : std::vector<ReserveFunds>{};
  if (failed != nullptr) wishes.push_back(*failed);
  if (fault != status_.bank.fault) {
    services_.log(LogLevel::error, fault);
    run_program(notification(config_->programs, "AMFAILURE", fault));
  }
  status_.bank.fault = printable(fault);
  StateUpdate changes;
  for (const auto& wish : wishes) {
    if (!wish.is_urgent) continue;
    if (!starts_anyway) set_funding(wish, {}, Denial{.is_outage = true, .message = status_.bank.fault}, now, changes);
    sessions_[config_->manager_of(wish.id)].timer.poll_by(now.steady);
  }
  try_commit(changes);
}

// A job stays with the account that has paid for it, until that is refused.
void Loop::set_funding(const ReserveFunds& wish, Name account, std::optional<Denial> denial, Moment now,
                       StateUpdate& changes) const {
  const auto& read = *merger_.whole();
  const auto index = read.find_job(wish.id);
  if (!index || read.job(*index).created != wish.created) return;
  auto record = state_.draft(wish.id, wish.created);
  const auto before = *record.funding;
  Funding funding{.account = account != wish.bill.account ? account : before.account, .denial = std::move(denial)};
  if (funding.denial) {
    funding.account = {};
    funding.denial->at = now.wall;
    funding.denial->count = before.denial.value_or(Denial{}).count + 1;
  }
  if (funding != Funding{}) funding.own_account = read.job(*index).credentials.account;
  if (funding == before) return;
  record.funding.edit() = std::move(funding);
  changes.put(wish.id, std::move(record));
}

void Loop::take_funds(const ReserveFunds& wish, AmOutcome outcome, Moment now) {
  using enum Lien::Stage;
  StateUpdate changes;
  Lien lien{wish.created, now.wall, wish.for_start ? held : in_use, wish.bill};
  lien.bill.account = outcome.account;
  const bool is_denied = outcome.denial && wish.for_start;
  // If the job has vanished meanwhile, its charge will release these funds, and says up to when it has paid.
  if (const auto known = state_.funds.earmarks.find(wish.id);
      known == state_.funds.earmarks.end() || known->second.stage != charged)
    changes.funds.earmarks.emplace_back(wish.id, is_denied ? std::nullopt : std::optional{lien});
  if (outcome.denial && !wish.for_start)
    services_.log(LogLevel::warning,
                  fmt::format("job {} runs without funds: {}", wish.id, name_denial(*outcome.denial)));
  if (is_denied) share_shortfall(wish, *outcome.denial, now, changes);
  if (wish.for_start) set_funding(wish, outcome.account, std::move(outcome.denial), now, changes);
  try_commit(changes);
  if (wish.is_urgent || (wish.for_start && !is_denied))
    sessions_[config_->manager_of(wish.id)].timer.poll_by(now.steady);
}

// One answer does for all the tasks of an array on an empty account.
void Loop::share_shortfall(const ReserveFunds& refused, const Denial& denial, Moment now, StateUpdate& changes) {
  if (!denial.available) return;
  const auto is_answered = [&](const ReserveFunds& wish) {
    return costs_no_less(wish.bill, refused.bill) && denial_of(wish).needed > denial.available;
  };
  for (const auto& wish : am_queue_.withdraw_retries(is_answered)) {
    auto renewed = denial_of(wish);
    renewed.available = denial.available;
    set_funding(wish, {}, std::move(renewed), now, changes);
  }
}

// A charge that is refused is kept, and offered again from time to time.
void Loop::take_receipt(const SendTransaction& sent, const AmOutcome& outcome, Moment now) {
  const bool is_charge = sent.posting.kind == PendingTransaction::Kind::charge;
  if (!outcome.is_posted && !outcome.refusal) {
    am_queue_.note_absent(sent.number, now.steady);
    return;
  }
  StateUpdate changes;
  auto& kept = changes.funds.outbox.emplace_back(sent.number, std::nullopt).second;
  am_queue_.forget(sent.number);
  if (outcome.refusal) {
    const auto news =
        fmt::format("the allocation manager refuses to {} job {}: {}", is_charge ? "charge" : "release the funds of",
                    sent.posting.bill.job, *outcome.refusal);
    services_.log(LogLevel::warning, news);
    run_program(notification(config_->programs, "AMFAILURE", news));
    status_.bank.refusal = printable(news);
  }
  if (outcome.refusal && is_charge) {
    kept.emplace(sent.posting).in_doubt = false;
    am_queue_.note_refused(sent.number, now.steady);
  }
  if (!try_commit(changes)) am_queue_.put_off(now.steady);
}

void Loop::describe_bank() {
  auto& report = status_.bank;
  report.name = printable(config_->bank.label());
  report.type = config_->bank.type.value == AmConfig::Type::gold ? "GOLD" : "FILE";
  report.earmarks =
      std::ranges::count_if(state_.funds.earmarks, [](const auto& each) { return each.second.may_hold_funds(); });
  report.unsent = std::ssize(state_.funds.outbox);
  report.refused = static_cast<std::int64_t>(am_queue_.refused());
  if (!charges()) report.fault.clear();
}

ReserveFunds Loop::wish_for(const Job& job, const Allocation& allocation, Seconds duration) const {
  const bool has_moved = !state_.draft(job.id, job.created).funding->account.empty() &&
                         config_->bank.fallback_account.starts_with('+') &&
                         job.credentials.account.view().ends_with(config_->bank.fallback_account.substr(1));
  const bool for_start = is_waiting(job.state);
  return {job.id, job.created, bill_for(job, allocation, duration, *config_, accountant_.inventory()), for_start,
          for_start && !has_moved ? config_->bank.fallback_account : ""};
}

// Releases what goes unused, and asks for the jobs that were denied, and for those that run without funds: after an
// outage, a resumption or runjob.
void Loop::review_funds(const RmSession& session, Moment now) {
  StateUpdate changes;
  Billing billing{*config_, accountant_.inventory(), state_, now.wall, changes};
  for (const auto& [id, lien] : state_.funds.earmarks) {
    if (config_->manager_of(id) != session.number || am_queue_.has_in_hand(id)) continue;
    const auto index = cluster_->find_job(id);
    billing.review(id, lien, index ? &cluster_->job(*index) : nullptr);
  }
  // After a deposit, the first to be asked for is the first to have it.
  std::map<std::pair<std::int64_t, JobIndex>, const JobRecord*> by_priority;
  for (const auto& [id, record] : state_.jobs) {
    const auto index = config_->manager_of(id) == session.number && (record->start || *record->funding != Funding{})
                           ? cluster_->find_job(id)
                           : std::nullopt;
    if (!index) continue;
    const auto* decision = last_decision(id);
    by_priority.emplace(std::pair{decision != nullptr ? -decision->priority : 0, *index}, record.get());
  }
  for (const auto& [rank, record] : by_priority) review_funds_of(rank.second, *record, now, changes);
  if (!try_commit(changes) || changes.jobs.empty()) return;
  assemble();
}

// Null for a job that no pass has seen.
const Decision* Loop::last_decision(std::string_view id) const {
  const auto index = status_.view ? status_.view->cluster().find_job(id) : std::nullopt;
  return index ? &status_.view->decision(*index) : nullptr;
}

// For one that names none, the last pass has worked it out.
Seconds Loop::planned_walltime(const Job& job) const {
  const auto* decision = job.walltime ? nullptr : last_decision(job.id);
  return decision != nullptr ? decision->walltime : job.walltime.value_or(unlimited_walltime);
}

void Loop::review_funds_of(JobIndex index, const JobRecord& record, Moment now, StateUpdate& changes) {
  const auto& job = cluster_->job(index);
  const auto& funding = *record.funding;
  const auto walltime = planned_walltime(job);
  if (is_waiting(job.state) && funding != Funding{} &&
      funding.own_account != merger_.whole()->job(index).credentials.account) {
    auto altered = record;
    altered.funding = {};
    changes.put(job.id, std::move(altered));
  } else if (job.state == JobState::queued && funding.denial && !record.held()) {
    if (now.wall >= retry_of(*funding.denial) || now.wall < funding.denial->at)
      am_queue_.want(wish_for(job, {}, walltime));
  } else if (job.state == JobState::running && record.start) {
    const auto lien = state_.funds.earmarks.find(job.id);
    const auto stage = lien != state_.funds.earmarks.end() ? lien->second.stage : Lien::Stage::asked;
    if (stage == Lien::Stage::asked || stage == Lien::Stage::paused)
      am_queue_.want(wish_for(job, job.allocation, walltime - time_run(job, &record, now.wall)));
  }
}

// Returns whether the job must wait for them.
bool Loop::ask_for_funds(const Job& job, const Allocation& allocation, Seconds walltime) {
  auto wish = wish_for(job, allocation, walltime);
  const auto found = state_.funds.earmarks.find(job.id);
  if (found != state_.funds.earmarks.end() && found->second.stage == Lien::Stage::held) {
    const auto& paid = found->second.bill;
    if (paid.account == wish.bill.account && paid.procs >= wish.bill.procs && paid.duration >= wish.bill.duration)
      return false;
  }
  wish.is_urgent = true;
  am_queue_.want(std::move(wish));
  return true;
}

// While the allocation manager is down, JFACTION=NONE lets jobs start without it.
void Loop::await_funds(Plan& plan, Moment now) {
  if (config_->bank.on_failure.value == AmConfig::OnFailure::start && am_queue_.is_down(now.steady)) return;
  std::unordered_set<std::string_view> unfunded;
  std::erase_if(plan.preemptors, [&](JobIndex index) {
    auto& preempts = std::get<Preempts>(plan.decisions[index].verdict);
    const auto& job = cluster_->job(index);
    preempts.awaits_funds = ask_for_funds(job, preempts.allocation, plan.decisions[index].walltime);
    if (preempts.awaits_funds) unfunded.insert(job.id);
    return preempts.awaits_funds;
  });
  std::erase_if(plan.interventions, [&](const auto& each) {
    const auto& intervention = each.second;
    return intervention.cause == Intervention::Cause::preemption && intervention.act != JobAction::resume &&
           unfunded.contains(intervention.subject);
  });
  std::erase_if(plan.starts, [&](JobIndex index) {
    auto& start = std::get<Starts>(plan.decisions[index].verdict);
    if (!ask_for_funds(cluster_->job(index), start.allocation, plan.decisions[index].walltime)) return false;
    start.awaits = Starts::Awaits::funds;
    return true;
  });
}

}  // namespace lanai

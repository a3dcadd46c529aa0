// The Loop's dealings with the allocation manager. No pass waits for it: a job that is chosen has its funds asked for,
// and is started by a later pass that finds them set aside.
#include "base/text.hpp"
#include "explain/funds.hpp"
#include "loop/loop.hpp"
#include "policy/billing.hpp"

namespace lanai {

std::optional<BankCall> Loop::next_bank_call(Moment now) {
  auto call = charges() ? teller_.next(ledger_.funds, now.steady) : std::nullopt;
  if (!call) return std::nullopt;
  LedgerChanges changes;
  if (const auto* wish = std::get_if<ReserveFunds>(&*call)) {
    changes.funds.earmarks.emplace_back(wish->id, Earmark{wish->created, now.wall, Earmark::Stage::asked, wish->bill});
  } else if (auto sending = std::get<SendPosting>(*call);
             sending.posting.kind == Posting::Kind::charge && !sending.posting.in_doubt) {
    sending.posting.in_doubt = true;
    changes.funds.outbox.emplace_back(sending.number, sending.posting);
  }
  if (try_commit(changes)) return call;
  teller_.put_off(now.steady);
  return std::nullopt;
}

void Loop::complete(BankOutcome outcome, Moment now) {
  const auto call = teller_.finish();
  if (!call) return;
  const auto* wish = std::get_if<ReserveFunds>(&*call);
  if (!outcome.fault.empty()) {
    take_bank_fault(wish, std::move(outcome.fault), now);
  } else {
    teller_.note_answer();
    if (!std::exchange(status_.bank.fault, "").empty())
      services_.log(LogLevel::notice, "the allocation manager answers again");
    wish != nullptr ? take_funds(*wish, std::move(outcome), now)
                    : take_receipt(std::get<SendPosting>(*call), outcome, now);
  }
  describe_bank();
  services_.publish(status_);
}

void Loop::take_bank_fault(const ReserveFunds* failed, std::string fault, Moment now) {
  auto wishes = teller_.note_fault(now.steady);
  if (failed != nullptr) wishes.push_back(*failed);
  if (fault != status_.bank.fault) {
    services_.log(LogLevel::error, fault);
    run_program(notification(config_->programs, "AMFAILURE", fault));
  }
  status_.bank.fault = printable(fault);
  LedgerChanges changes;
  for (const auto& wish : wishes) {
    if (!wish.for_start) continue;
    if (config_->bank.on_failure.value != BankConfig::OnFailure::start && wish.is_urgent)
      set_funding(wish, {}, Denial{.is_outage = true, .message = status_.bank.fault}, now, changes);
    channels_[config_->manager_of(wish.id)].timer.poll_by(now.steady);
  }
  try_commit(changes);
}

// A job stays with the account that has paid for it, until that is refused.
void Loop::set_funding(const ReserveFunds& wish, Name account, std::optional<Denial> denial, Moment now,
                       LedgerChanges& changes) const {
  const auto& read = *federation_.whole();
  const auto index = read.find_job(wish.id);
  if (!index || read.job(*index).created != wish.created) return;
  auto record = ledger_.draft(wish.id, wish.created);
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

void Loop::take_funds(const ReserveFunds& wish, BankOutcome outcome, Moment now) {
  using enum Earmark::Stage;
  LedgerChanges changes;
  Earmark earmark{wish.created, now.wall, wish.for_start ? held : in_use, wish.bill};
  earmark.bill.account = outcome.account;
  const bool is_denied = outcome.denial && wish.for_start;
  changes.funds.earmarks.emplace_back(wish.id, is_denied ? std::nullopt : std::optional{earmark});
  if (outcome.denial && !wish.for_start)
    services_.log(LogLevel::warning,
                  fmt::format("job {} runs without funds: {}", wish.id, name_denial(*outcome.denial)));
  if (wish.for_start) set_funding(wish, outcome.account, std::move(outcome.denial), now, changes);
  try_commit(changes);
  if (wish.for_start) channels_[config_->manager_of(wish.id)].timer.poll_by(now.steady);
}

// A charge that is refused is kept, and offered again from time to time.
void Loop::take_receipt(const SendPosting& sent, const BankOutcome& outcome, Moment now) {
  const bool is_charge = sent.posting.kind == Posting::Kind::charge;
  if (!outcome.is_posted && !outcome.refusal) {
    teller_.note_absent(sent.number, now.steady + config_->bank.timeout);
    return;
  }
  LedgerChanges changes;
  auto& kept = changes.funds.outbox.emplace_back(sent.number, std::nullopt).second;
  teller_.forget(sent.number);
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
    teller_.note_refused(sent.number, now.steady);
  }
  if (!try_commit(changes)) teller_.put_off(now.steady);
}

void Loop::describe_bank() {
  auto& report = status_.bank;
  report.name = printable(config_->bank.label());
  report.type = config_->bank.type.value == BankConfig::Type::gold ? "GOLD" : "FILE";
  report.earmarks = std::ssize(ledger_.funds.earmarks);
  report.unsent = std::ssize(ledger_.funds.outbox);
  report.refused = static_cast<std::int64_t>(teller_.refused());
  if (!charges()) report.fault.clear();
}

ReserveFunds Loop::wish_for(const Job& job, const Allocation& allocation, Seconds duration, Instant now) const {
  LedgerChanges none;
  const bool has_moved = !ledger_.draft(job.id, job.created).funding->account.empty() &&
                         config_->bank.fallback_account.starts_with('+') &&
                         job.credentials.account.view().ends_with(config_->bank.fallback_account.substr(1));
  const bool for_start = is_waiting(job.state);
  return {job.id, job.created,
          Billing{*config_, accountant_.inventory(), ledger_, now, none}.bill_for(job, allocation, duration), for_start,
          for_start && !has_moved ? config_->bank.fallback_account : ""};
}

// Releases what goes unused, and asks for the jobs that were denied, and for those that run without funds: after an
// outage, a resumption or runjob.
void Loop::review_funds(const Channel& channel, Moment now) {
  LedgerChanges changes;
  Billing billing{*config_, accountant_.inventory(), ledger_, now.wall, changes};
  for (const auto& [id, earmark] : ledger_.funds.earmarks) {
    if (config_->manager_of(id) != channel.number || teller_.has_in_hand(id)) continue;
    const auto index = cluster_->find_job(id);
    billing.review(id, earmark, index ? &cluster_->job(*index) : nullptr);
  }
  for (const auto& [id, record] : ledger_.jobs) {
    const auto index = config_->manager_of(id) == channel.number && (record->start || *record->funding != Funding{})
                           ? cluster_->find_job(id)
                           : std::nullopt;
    if (index) review_funds_of(*index, *record, now, changes);
  }
  if (!try_commit(changes) || changes.jobs.empty()) return;
  assemble();
}

// For one that names none, the last pass has worked it out.
Seconds Loop::planned_walltime(const Job& job) const {
  const auto index = !job.walltime && status_.view ? status_.view->cluster().find_job(job.id) : std::nullopt;
  return index ? status_.view->decision(*index).walltime : job.walltime.value_or(unlimited_walltime);
}

void Loop::review_funds_of(JobIndex index, const JobRecord& record, Moment now, LedgerChanges& changes) {
  const auto& job = cluster_->job(index);
  const auto& funding = *record.funding;
  const auto walltime = planned_walltime(job);
  if (is_waiting(job.state) && funding != Funding{} &&
      funding.own_account != federation_.whole()->job(index).credentials.account) {
    auto altered = record;
    altered.funding = {};
    changes.put(job.id, std::move(altered));
  } else if (job.state == JobState::queued && funding.denial && !record.held()) {
    if (now.wall >= retry_of(*funding.denial) || now.wall < funding.denial->at)
      teller_.want(wish_for(job, {}, walltime, now.wall));
  } else if (job.state == JobState::running && record.start) {
    const auto earmark = ledger_.funds.earmarks.find(job.id);
    const auto stage = earmark != ledger_.funds.earmarks.end() ? earmark->second.stage : Earmark::Stage::asked;
    if (stage == Earmark::Stage::asked || stage == Earmark::Stage::paused)
      teller_.want(wish_for(job, job.allocation, walltime - time_run(job, &record, now.wall), now.wall));
  }
}

// While the allocation manager is down, JFACTION=NONE lets jobs start without it.
void Loop::await_funds(Plan& plan, Moment now) {
  if (config_->bank.on_failure.value == BankConfig::OnFailure::start && teller_.is_down(now.steady)) return;
  std::erase_if(plan.starts, [&](JobIndex index) {
    const auto& job = cluster_->job(index);
    auto& start = std::get<Starts>(plan.decisions[index].verdict);
    auto wish = wish_for(job, start.allocation, plan.decisions[index].walltime, now.wall);
    const auto found = ledger_.funds.earmarks.find(job.id);
    if (found != ledger_.funds.earmarks.end() && found->second.stage == Earmark::Stage::held) {
      const auto& paid = found->second.bill;
      if (paid.account == wish.bill.account && paid.procs >= wish.bill.procs && paid.duration >= wish.bill.duration)
        return false;
    }
    wish.is_urgent = true;
    teller_.want(std::move(wish));
    start.awaits = Starts::Awaits::funds;
    return true;
  });
}

}  // namespace lanai

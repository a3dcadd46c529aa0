#include "daemon/loop/funding_manager.hpp"

#include <unordered_set>

#include "base/text.hpp"
#include "explain/wording/funds.hpp"
#include "sched/accounting/billing.hpp"

namespace lanai {
namespace {

// Whether `other` has the same payer and rates as `refused`, and is at least as large.
bool costs_no_less(const Bill& other, const Bill& refused) {
  const auto payer_and_rates = [](const Bill& bill) {
    return std::tie(bill.user, bill.account, bill.queue, bill.qos, bill.machine, bill.node_type);
  };
  return payer_and_rates(other) == payer_and_rates(refused) && other.procs >= refused.procs &&
         other.duration >= refused.duration;
}

// If the job requests no walltime, this is the default from the last pass.
Seconds planned_walltime(const Job& job, const View* view) {
  const auto decision = job.walltime ? std::nullopt : find_decision(view, job.id);
  return decision ? decision->walltime : job.walltime.value_or(unlimited_walltime);
}

}  // namespace

SteadyTime FundingManager::due() const { return is_on() ? queue_.due(context_.state().funds) : SteadyTime::max(); }

// That is JFACTION=NONE.
bool FundingManager::starts_during_outage() const {
  return context_.config->allocation_manager.on_failure.value == AmConfig::OnFailure::start;
}

std::optional<AmCall> FundingManager::next(Moment now) {
  auto call = is_on() ? queue_.next(context_.state().funds, now.steady) : std::nullopt;
  if (!call) return std::nullopt;
  StateUpdate update;
  if (const auto* request = std::get_if<ReserveFunds>(&*call)) {
    update.funds.liens.emplace_back(request->id, Lien{request->created, now.wall, Lien::Stage::asked, request->bill});
  } else if (auto sending = std::get<SendTransaction>(*call);
             sending.transaction.kind == PendingTransaction::Kind::charge && !sending.transaction.in_doubt) {
    sending.transaction.in_doubt = true;
    update.funds.outbox.emplace_back(sending.number, sending.transaction);
  }
  if (context_.committer.try_commit(update)) return call;
  queue_.postpone(now.steady);
  return std::nullopt;
}

FundingManager::ManagersToPoll FundingManager::complete(AmOutcome outcome, Moment now) {
  ManagersToPoll to_poll;
  const auto call = queue_.finish();
  if (!call) return to_poll;
  const auto* request = std::get_if<ReserveFunds>(&*call);
  if (!outcome.fault.empty()) {
    handle_fault(request, outcome.fault, now, to_poll);
  } else {
    queue_.note_answer();
    const bool is_back = !std::exchange(report_.fault, "").empty();
    if (is_back) context_.log(LogLevel::notice, "the allocation manager answers again");
    // A restart forgets the fault, but the records of the jobs that the outage deferred still show it.
    if (is_back || (request != nullptr && last_denial(*request).is_outage)) end_outage(to_poll);
    request != nullptr ? handle_lien(*request, std::move(outcome), now.wall, to_poll)
                       : handle_transaction(std::get<SendTransaction>(*call), outcome, now.steady);
  }
  update_report();
  return to_poll;
}

Denial FundingManager::last_denial(const ReserveFunds& request) const {
  return context_.state().draft(request.id, request.created).funding->denial.value_or(Denial{});
}

// Clears every denial that the outage caused, so that the next pass chooses among all those jobs by priority.
void FundingManager::end_outage(ManagersToPoll& to_poll) {
  queue_.withdraw_retries([&](const ReserveFunds& request) { return last_denial(request).is_outage; });
  StateUpdate update;
  for (const auto& [id, record] : context_.state().jobs.needing_review()) {
    if (!record->funding->denial.value_or(Denial{}).is_outage) continue;
    auto cleared = *record;
    cleared.funding = {};
    update.put(id, std::move(cleared));
  }
  if (update.jobs.empty() || !context_.committer.try_commit(update)) return;
  for (std::size_t manager = 0; manager < context_.config->managers.size(); ++manager) to_poll.insert(manager);
}

// `failed` is null if the call was a charge or a release. The fault may then be that transaction's alone, so no job is
// deferred or cancelled for it.
void FundingManager::handle_fault(const ReserveFunds* failed, const std::string& fault, Moment now,
                                  ManagersToPoll& to_poll) {
  queue_.note_fault(now.steady);
  auto requests = failed != nullptr || starts_during_outage() ? queue_.withdraw_all() : std::vector<ReserveFunds>{};
  if (failed != nullptr) requests.push_back(*failed);
  if (fault != report_.fault) {
    context_.log(LogLevel::error, fault);
    context_.notify("AMFAILURE", fault);
  }
  report_.fault = printable(fault);
  StateUpdate update;
  for (const auto& request : requests) {
    if (!request.is_urgent) continue;
    if (!starts_during_outage())
      record_funding(request, {}, Denial{.is_outage = true, .message = report_.fault}, now.wall, update);
    to_poll.insert(context_.config->manager_of(request.id));
  }
  context_.committer.try_commit(update);
}

// A job that has moved to a fallback account stays with that account until it is denied there too.
void FundingManager::record_funding(const ReserveFunds& request, Name account, std::optional<Denial> denial,
                                    Instant now, StateUpdate& update) const {
  const auto& polled = *cluster_.merger.whole();
  const auto index = polled.find_job(request.id);
  if (!index || polled.job(*index).created != request.created) return;
  auto record = context_.state().draft(request.id, request.created);
  const auto before = *record.funding;
  Funding funding{.account = account != request.bill.account ? account : before.account, .denial = std::move(denial)};
  if (funding.denial) {
    funding.account = {};
    funding.denial->at = now;
    funding.denial->count = before.denial.value_or(Denial{}).count + 1;
  }
  if (funding != Funding{}) funding.own_account = polled.job(*index).credentials.account;
  if (funding == before) return;
  record.funding.edit() = std::move(funding);
  update.put(request.id, std::move(record));
}

void FundingManager::handle_lien(const ReserveFunds& request, AmOutcome outcome, Instant now, ManagersToPoll& to_poll) {
  using enum Lien::Stage;
  StateUpdate update;
  Lien lien{request.created, now, request.for_start ? held : in_use, request.bill};
  lien.bill.account = outcome.account;
  const bool is_denied = outcome.denial && request.for_start;
  // If the job has vanished and been charged meanwhile, that record stays: it says up to when the job has paid, and the
  // charge releases this lien.
  const auto& liens = context_.state().funds.liens;
  if (const auto known = liens.find(request.id); known == liens.end() || known->second.stage != charged)
    update.funds.liens.emplace_back(request.id, is_denied ? std::nullopt : std::optional{lien});
  if (outcome.denial && !request.for_start)
    context_.log(LogLevel::warning,
                 fmt::format("job {} runs without funds: {}", request.id, name_denial(*outcome.denial)));
  if (is_denied) deny_similar_requests(request, *outcome.denial, now, update);
  if (request.for_start) record_funding(request, outcome.account, std::move(outcome.denial), now, update);
  context_.committer.try_commit(update);
  if (request.is_urgent || (request.for_start && !is_denied)) to_poll.insert(context_.config->manager_of(request.id));
}

// One denial answers all queued retries that need more than the account has, such as the other jobs of an array.
void FundingManager::deny_similar_requests(const ReserveFunds& refused, const Denial& denial, Instant now,
                                           StateUpdate& update) {
  if (!denial.available) return;
  const auto is_answered = [&](const ReserveFunds& request) {
    return costs_no_less(request.bill, refused.bill) && last_denial(request).needed > denial.available;
  };
  for (const auto& request : queue_.withdraw_retries(is_answered)) {
    auto renewed = last_denial(request);
    renewed.available = denial.available;
    record_funding(request, {}, std::move(renewed), now, update);
  }
}

// A refused charge stays in the outbox, and is sent again from time to time. A refused release is dropped.
void FundingManager::handle_transaction(const SendTransaction& sent, const AmOutcome& outcome, SteadyTime now) {
  const bool is_charge = sent.transaction.kind == PendingTransaction::Kind::charge;
  if (!outcome.is_posted && !outcome.refusal) {
    queue_.note_charge_not_found(sent.number, now);
    return;
  }
  StateUpdate update;
  auto& kept = update.funds.outbox.emplace_back(sent.number, std::nullopt).second;
  queue_.forget_refusal(sent.number);
  if (outcome.refusal) {
    const auto message =
        fmt::format("the allocation manager refuses to {} job {}: {}", is_charge ? "charge" : "release the funds of",
                    sent.transaction.bill.job, *outcome.refusal);
    context_.log(LogLevel::warning, message);
    context_.notify("AMFAILURE", message);
    report_.refusal = printable(message);
  }
  if (outcome.refusal && is_charge) {
    kept.emplace(sent.transaction).in_doubt = false;
    queue_.note_refusal(sent.number, now);
  }
  if (!context_.committer.try_commit(update)) queue_.postpone(now);
}

void FundingManager::update_report() {
  const auto& config = context_.config->allocation_manager;
  const auto& funds = context_.state().funds;
  report_.name = printable(config.label());
  report_.type = config.type.value == AmConfig::Type::gold ? "GOLD" : "FILE";
  report_.liens = std::ranges::count_if(funds.liens, [](const auto& each) { return each.second.may_hold_funds(); });
  report_.unsent = std::ssize(funds.outbox);
  report_.refused = static_cast<std::int64_t>(queue_.refused_count());
  if (!is_on()) report_.fault.clear();
}

ReserveFunds FundingManager::lien_request(const Job& job, const Allocation& allocation, Seconds duration,
                                          const Inventory& inventory) const {
  const auto& fallback = context_.config->allocation_manager.fallback_account;
  const bool is_on_fallback = !context_.state().draft(job.id, job.created).funding->account.empty() &&
                              fallback.starts_with('+') && job.credentials.account.view().ends_with(fallback.substr(1));
  const bool for_start = is_waiting(job.state);
  return {job.id, job.created, bill_for(job, allocation, duration, *context_.config, inventory), for_start,
          for_start && !is_on_fallback ? fallback : ""};
}

void FundingManager::review(std::size_t manager, std::span<const std::string> ended_jobs, const Inventory& inventory,
                            Instant now) {
  for (const auto& id : ended_jobs) queue_.withdraw_for(id);
  if (!is_on()) {
    update_report();
    return;
  }
  const auto& config = *context_.config;
  const auto& state = context_.state();
  const auto& cluster = *cluster_.cluster();
  StateUpdate update;
  Billing billing{config, inventory, state, now, update};
  for (const auto& [id, lien] : state.funds.liens) {
    if (config.manager_of(id) != manager || queue_.has_request_for(id)) continue;
    const auto index = cluster.find_job(id);
    billing.review(id, lien, index ? &cluster.job(*index) : nullptr);
  }
  // Jobs are asked for in order of priority, because after a deposit the first to be asked for gets the funds.
  std::map<std::pair<std::int64_t, JobIndex>, const JobRecord*> by_priority;
  for (const auto& [id, record] : state.jobs) {
    if (config.manager_of(id) != manager || (!record->start && *record->funding == Funding{})) continue;
    const auto index = cluster.find_job(id);
    if (!index) continue;
    const auto decision = find_decision(cluster_.view().get(), id);
    by_priority.emplace(std::pair{decision ? -decision->priority : 0, *index}, record.get());
  }
  for (const auto& [rank, record] : by_priority) review_job(rank.second, *record, inventory, now, update);
  if (context_.committer.try_commit(update) && !update.jobs.empty()) cluster_.update_cluster();
  update_report();
}

void FundingManager::review_job(JobIndex index, const JobRecord& record, const Inventory& inventory, Instant now,
                                StateUpdate& update) {
  const auto& job = cluster_.cluster()->job(index);
  const auto& funding = *record.funding;
  const auto walltime = planned_walltime(job, cluster_.view().get());
  const bool has_new_account = funding.own_account != cluster_.merger.whole()->job(index).credentials.account;
  if (is_waiting(job.state) && funding != Funding{} && has_new_account) {
    auto altered = record;
    altered.funding = {};
    update.put(job.id, std::move(altered));
  } else if (job.state == JobState::queued && funding.denial && !record.held()) {
    if (now >= retry_of(*funding.denial) || now < funding.denial->at)
      queue_.add(lien_request(job, {}, walltime, inventory));
  } else if (job.state == JobState::running && record.start) {
    const auto& liens = context_.state().funds.liens;
    const auto lien = liens.find(job.id);
    const auto stage = lien != liens.end() ? lien->second.stage : Lien::Stage::asked;
    if (stage == Lien::Stage::asked || stage == Lien::Stage::paused)
      queue_.add(lien_request(job, job.allocation, walltime - time_run(job, &record, now), inventory));
  }
}

bool FundingManager::request_lien(const Job& job, const Allocation& allocation, Seconds walltime,
                                  const Inventory& inventory) {
  auto request = lien_request(job, allocation, walltime, inventory);
  const auto& liens = context_.state().funds.liens;
  if (const auto lien = liens.find(job.id); lien != liens.end() && lien->second.stage == Lien::Stage::held) {
    const auto& covered = lien->second.bill;
    if (covered.account == request.bill.account && covered.procs >= request.bill.procs &&
        covered.duration >= request.bill.duration)
      return false;
  }
  request.is_urgent = true;
  queue_.add(std::move(request));
  return true;
}

void FundingManager::withhold_unfunded(Plan& plan, const Inventory& inventory, SteadyTime now) {
  if (!is_on() || (starts_during_outage() && queue_.is_down(now))) return;
  const auto& cluster = *cluster_.cluster();
  std::unordered_set<std::string_view> unfunded_preemptors;
  std::erase_if(plan.preemptors, [&](JobIndex index) {
    auto& preempts = plan.decisions.edit_verdict<Preempts>(index);
    const auto& job = cluster.job(index);
    preempts.awaits_funds = request_lien(job, preempts.allocation, plan.decisions[index].walltime, inventory);
    if (preempts.awaits_funds) unfunded_preemptors.insert(job.id);
    return preempts.awaits_funds;
  });
  std::erase_if(plan.interventions, [&](const auto& each) {
    return is_preemption(each.second) && unfunded_preemptors.contains(each.second.subject);
  });
  std::erase_if(plan.starts, [&](JobIndex index) {
    auto& start = plan.decisions.edit_verdict<Starts>(index);
    if (!request_lien(cluster.job(index), start.allocation, plan.decisions[index].walltime, inventory)) return false;
    start.awaits = Starts::Awaits::funds;
    return true;
  });
}

}  // namespace lanai

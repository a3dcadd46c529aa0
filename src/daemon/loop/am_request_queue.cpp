#include "daemon/loop/am_request_queue.hpp"

#include <algorithm>
#include <utility>

namespace lanai {
namespace {

// After n faults in a row, the pause is min(n x pause_per_fault, longest_pause).
constexpr Seconds pause_per_fault{5};
constexpr Seconds longest_pause{30};
constexpr std::chrono::minutes transaction_retry_delay{10};

}  // namespace

void AmRequestQueue::add(ReserveFunds request) {
  if (!requested_jobs_.insert(request.id).second) return;
  const auto position =
      request.is_urgent ? std::ranges::partition_point(requests_, &ReserveFunds::is_urgent) : requests_.end();
  requests_.insert(position, std::move(request));
}

std::vector<ReserveFunds> AmRequestQueue::withdraw(const std::function<bool(const ReserveFunds&)>& matches) {
  std::vector<ReserveFunds> withdrawn;
  std::ranges::copy_if(requests_, std::back_inserter(withdrawn), matches);
  std::erase_if(requests_, matches);
  for (const auto& request : withdrawn) requested_jobs_.erase(request.id);
  return withdrawn;
}

std::vector<ReserveFunds> AmRequestQueue::withdraw_retries(const std::function<bool(const ReserveFunds&)>& matches) {
  return withdraw(
      [&](const ReserveFunds& request) { return request.for_start && !request.is_urgent && matches(request); });
}

std::vector<ReserveFunds> AmRequestQueue::withdraw_all() {
  return withdraw([](const ReserveFunds& /*request*/) { return true; });
}

void AmRequestQueue::withdraw_for(std::string_view id) {
  if (requested_jobs_.contains(std::string{id}))
    withdraw([&](const ReserveFunds& request) { return request.id == id; });
}

std::optional<std::int64_t> AmRequestQueue::blocking_transaction(const Funds& funds) const {
  if (requests_.empty()) return std::nullopt;
  for (const auto& [number, transaction] : funds.outbox) {
    if (transaction.bill.job == requests_.front().bill.job && !paused_until_.contains(number)) return number;
  }
  return std::nullopt;
}

std::optional<std::pair<std::int64_t, SteadyTime>> AmRequestQueue::next_transaction(const Funds& funds) const {
  if (const auto number = blocking_transaction(funds)) return std::pair{*number, SteadyTime{}};
  std::optional<std::pair<std::int64_t, SteadyTime>> earliest;
  for (const auto& [number, transaction] : funds.outbox) {
    const auto pause = paused_until_.find(number);
    if (pause == paused_until_.end()) return std::pair{number, SteadyTime{}};
    if (!earliest || pause->second < earliest->second) earliest = *pause;
  }
  return earliest;
}

SteadyTime AmRequestQueue::due(const Funds& funds) const {
  if (outstanding_) return SteadyTime::max();
  if (may_request_lien(funds)) return not_before_;
  const auto transaction = next_transaction(funds);
  return transaction ? std::max(transaction->second, not_before_) : SteadyTime::max();
}

// Liens and transactions take turns, so that a backlog of either kind does not delay the other.
std::optional<AmCall> AmRequestQueue::next(const Funds& funds, SteadyTime now) {
  if (now < due(funds)) return std::nullopt;
  const auto candidate = next_transaction(funds);
  if (candidate && now >= candidate->second && (is_turn_of_transactions_ || !may_request_lien(funds))) {
    const auto& transaction = funds.outbox.at(candidate->first);
    const bool has_waited = paused_until_.erase(candidate->first) > 0;
    outstanding_ = SendTransaction{candidate->first, transaction, transaction.in_doubt && !has_waited};
  } else {
    outstanding_ = std::move(requests_.front());
    requests_.pop_front();
  }
  is_turn_of_transactions_ = std::holds_alternative<ReserveFunds>(*outstanding_);
  return outstanding_;
}

std::optional<AmCall> AmRequestQueue::finish() {
  if (const auto* request = outstanding_ ? std::get_if<ReserveFunds>(&*outstanding_) : nullptr)
    requested_jobs_.erase(request->id);
  return std::exchange(outstanding_, std::nullopt);
}

void AmRequestQueue::postpone(SteadyTime now) {
  finish();
  not_before_ = now + pause_per_fault;
}

void AmRequestQueue::note_fault(SteadyTime now) {
  not_before_ = now + std::min(pause_per_fault * ++failures_, longest_pause);
}

void AmRequestQueue::note_charge_not_found(std::int64_t number, SteadyTime now) {
  paused_until_[number] = now + transaction_retry_delay;
}

void AmRequestQueue::note_refusal(std::int64_t number, SteadyTime now) {
  paused_until_[number] = now + transaction_retry_delay;
  refused_.insert(number);
}

}  // namespace lanai

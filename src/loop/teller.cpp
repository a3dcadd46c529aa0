#include "loop/teller.hpp"

#include <algorithm>
#include <utility>

namespace lanai {
namespace {

using namespace std::chrono_literals;

constexpr Seconds first_pause = 5s;
constexpr Seconds longest_pause = 30s;
constexpr Seconds pause_after_refusal = 10min;

}  // namespace

void Teller::want(ReserveFunds wish) {
  if (!wanted_ids_.insert(wish.id).second) return;
  const auto place = wish.is_urgent ? std::ranges::partition_point(wanted_, &ReserveFunds::is_urgent) : wanted_.end();
  wanted_.insert(place, std::move(wish));
}

std::optional<std::pair<std::int64_t, SteadyTime>> Teller::next_posting(const Funds& funds) const {
  std::optional<std::pair<std::int64_t, SteadyTime>> first;
  for (const auto& [number, posting] : funds.outbox) {
    if (absent_ && absent_->first == number) return absent_;
    const auto refusal = refused_.find(number);
    if (refusal == refused_.end() || posting.in_doubt) return std::pair{number, SteadyTime{}};
    if (!first || refusal->second < first->second) first = *refusal;
  }
  return first;
}

// An earlier release or charge of the job would take its new funds away.
bool Teller::may_reserve(const Funds& funds) const {
  return !wanted_.empty() && std::ranges::none_of(funds.outbox, [&](const auto& each) {
    return each.second.bill.job == wanted_.front().bill.job && !refused_.contains(each.first);
  });
}

SteadyTime Teller::due(const Funds& funds) const {
  if (outstanding_) return SteadyTime::max();
  if (may_reserve(funds)) return not_before_;
  const auto posting = next_posting(funds);
  return posting ? std::max(posting->second, not_before_) : SteadyTime::max();
}

// Starts and charges take turns, so that neither waits for a flood of the other.
std::optional<BankCall> Teller::next(const Funds& funds, SteadyTime now) {
  if (now < due(funds)) return std::nullopt;
  const auto posting = next_posting(funds);
  if (posting && now >= posting->second && (postings_turn_ || !may_reserve(funds))) {
    const auto& found = funds.outbox.at(posting->first);
    outstanding_ = SendPosting{posting->first, found, found.in_doubt && absent_ != posting};
    absent_.reset();
  } else {
    outstanding_ = std::move(wanted_.front());
    wanted_.pop_front();
  }
  postings_turn_ = std::holds_alternative<ReserveFunds>(*outstanding_);
  return outstanding_;
}

std::optional<BankCall> Teller::finish() {
  if (const auto* wish = outstanding_ ? std::get_if<ReserveFunds>(&*outstanding_) : nullptr)
    wanted_ids_.erase(wish->id);
  return std::exchange(outstanding_, std::nullopt);
}

void Teller::put_off(SteadyTime now) {
  finish();
  not_before_ = now + first_pause;
}

std::deque<ReserveFunds> Teller::note_fault(SteadyTime now) {
  not_before_ = now + std::min(first_pause * ++failures_, longest_pause);
  absent_.reset();
  wanted_ids_.clear();
  return std::exchange(wanted_, {});
}

void Teller::note_refused(std::int64_t posting, SteadyTime now) { refused_[posting] = now + pause_after_refusal; }

}  // namespace lanai

#include "daemon/loop/am_request_queue.hpp"

#include <algorithm>
#include <utility>

namespace lanai {
namespace {

using namespace std::chrono_literals;

constexpr Seconds first_pause = 5s;
constexpr Seconds longest_pause = 30s;
constexpr Seconds pause_of_posting = 10min;

}  // namespace

void AmRequestQueue::want(ReserveFunds wish) {
  if (!wanted_ids_.insert(wish.id).second) return;
  const auto place = wish.is_urgent ? std::ranges::partition_point(wanted_, &ReserveFunds::is_urgent) : wanted_.end();
  wanted_.insert(place, std::move(wish));
}

std::vector<ReserveFunds> AmRequestQueue::withdraw(const std::function<bool(const ReserveFunds&)>& which) {
  std::vector<ReserveFunds> taken;
  std::ranges::copy_if(wanted_, std::back_inserter(taken), which);
  std::erase_if(wanted_, which);
  for (const auto& wish : taken) wanted_ids_.erase(wish.id);
  return taken;
}

std::vector<ReserveFunds> AmRequestQueue::withdraw_retries(const std::function<bool(const ReserveFunds&)>& which) {
  return withdraw([&](const ReserveFunds& wish) { return wish.for_start && !wish.is_urgent && which(wish); });
}

std::vector<ReserveFunds> AmRequestQueue::withdraw_all() {
  return withdraw([](const ReserveFunds& /*wish*/) { return true; });
}

void AmRequestQueue::withdraw_for(std::string_view id) {
  if (wanted_ids_.contains(std::string{id})) withdraw([&](const ReserveFunds& wish) { return wish.id == id; });
}

// An earlier release or charge of the next job to ask for would take its new funds away.
std::optional<std::int64_t> AmRequestQueue::in_the_way(const Funds& funds) const {
  if (wanted_.empty()) return std::nullopt;
  for (const auto& [number, posting] : funds.outbox) {
    if (posting.bill.job == wanted_.front().bill.job && !paused_.contains(number)) return number;
  }
  return std::nullopt;
}

std::optional<std::pair<std::int64_t, SteadyTime>> AmRequestQueue::next_posting(const Funds& funds) const {
  if (const auto number = in_the_way(funds)) return std::pair{*number, SteadyTime{}};
  std::optional<std::pair<std::int64_t, SteadyTime>> first;
  for (const auto& [number, posting] : funds.outbox) {
    const auto pause = paused_.find(number);
    if (pause == paused_.end()) return std::pair{number, SteadyTime{}};
    if (!first || pause->second < first->second) first = *pause;
  }
  return first;
}

SteadyTime AmRequestQueue::due(const Funds& funds) const {
  if (outstanding_) return SteadyTime::max();
  if (may_reserve(funds)) return not_before_;
  const auto posting = next_posting(funds);
  return posting ? std::max(posting->second, not_before_) : SteadyTime::max();
}

// Starts and charges take turns, so that neither waits for a flood of the other.
std::optional<AmCall> AmRequestQueue::next(const Funds& funds, SteadyTime now) {
  if (now < due(funds)) return std::nullopt;
  const auto posting = next_posting(funds);
  if (posting && now >= posting->second && (postings_turn_ || !may_reserve(funds))) {
    const auto& found = funds.outbox.at(posting->first);
    const bool has_waited = paused_.erase(posting->first) > 0;
    outstanding_ = SendTransaction{posting->first, found, found.in_doubt && !has_waited};
  } else {
    outstanding_ = std::move(wanted_.front());
    wanted_.pop_front();
  }
  postings_turn_ = std::holds_alternative<ReserveFunds>(*outstanding_);
  return outstanding_;
}

std::optional<AmCall> AmRequestQueue::finish() {
  if (const auto* wish = outstanding_ ? std::get_if<ReserveFunds>(&*outstanding_) : nullptr)
    wanted_ids_.erase(wish->id);
  return std::exchange(outstanding_, std::nullopt);
}

void AmRequestQueue::put_off(SteadyTime now) {
  finish();
  not_before_ = now + first_pause;
}

void AmRequestQueue::note_fault(SteadyTime now) {
  not_before_ = now + std::min(first_pause * ++failures_, longest_pause);
}

void AmRequestQueue::note_absent(std::int64_t posting, SteadyTime now) { paused_[posting] = now + pause_of_posting; }

void AmRequestQueue::note_refused(std::int64_t posting, SteadyTime now) {
  paused_[posting] = now + pause_of_posting;
  refused_.insert(posting);
}

}  // namespace lanai

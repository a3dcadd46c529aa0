// Decides what to ask of the allocation manager next, and keeps what need not outlast the daemon.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>

#include "daemon/loop/am_call.hpp"

namespace lanai {

class AmRequestQueue {
 public:
  void want(ReserveFunds wish);
  // Whether the job's funds are being asked for, or are about to be.
  [[nodiscard]] bool has_in_hand(const std::string& id) const { return wanted_ids_.contains(id); }

  // Takes back the wishes that only ask again for a job that was denied, and that `which` picks.
  std::vector<ReserveFunds> withdraw_retries(const std::function<bool(const ReserveFunds&)>& which);
  std::vector<ReserveFunds> withdraw_all();
  void withdraw_for(std::string_view id);

  // One is outstanding at a time, until it is finished.
  std::optional<AmCall> next(const Funds& funds, SteadyTime now);
  [[nodiscard]] SteadyTime due(const Funds& funds) const;
  std::optional<AmCall> finish();
  // The call was not made, as what must precede it could not be stored.
  void put_off(SteadyTime now);

  void note_answer() { failures_ = 0; }
  void note_fault(SteadyTime now);
  [[nodiscard]] bool is_down(SteadyTime now) const { return failures_ > 0 && now < not_before_; }
  // A charge in doubt was not found. It may still be on its way, so it is looked for again, much later, before it is
  // sent. The others go on meanwhile.
  void note_absent(std::int64_t posting, SteadyTime now);
  void note_refused(std::int64_t posting, SteadyTime now);
  void forget(std::int64_t posting) { refused_.erase(posting); }
  [[nodiscard]] std::size_t refused() const { return refused_.size(); }

 private:
  // The number of the one whose turn it is, and from when.
  [[nodiscard]] std::optional<std::pair<std::int64_t, SteadyTime>> next_posting(const Funds& funds) const;
  [[nodiscard]] std::optional<std::int64_t> in_the_way(const Funds& funds) const;
  [[nodiscard]] bool may_reserve(const Funds& funds) const { return !wanted_.empty() && !in_the_way(funds); }
  std::vector<ReserveFunds> withdraw(const std::function<bool(const ReserveFunds&)>& which);

  std::deque<ReserveFunds> wanted_;
  std::set<std::string> wanted_ids_;  // with that of the outstanding call
  std::optional<AmCall> outstanding_;
  bool postings_turn_ = false;
  std::int64_t failures_ = 0;
  SteadyTime not_before_;
  std::map<std::int64_t, SteadyTime> paused_;  // when each posting that was absent or refused is taken up again
  std::set<std::int64_t> refused_;
};

}  // namespace lanai

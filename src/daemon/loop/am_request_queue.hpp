// Chooses the next call to the allocation manager: a request for a lien (funds set aside for a job), which is queued
// here, or a transaction (a charge or a release) from Funds::outbox. The two kinds take turns. It also backs off after
// faults. Nothing in it outlasts the daemon.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>

#include "daemon/loop/am_call.hpp"

namespace lanai {

class AmRequestQueue {
 public:
  // Urgent requests go before all others. A second request for the same job is ignored.
  void add(ReserveFunds request);
  // Whether a request for the job is queued or outstanding.
  [[nodiscard]] bool has_request_for(const std::string& id) const { return requested_jobs_.contains(id); }

  // These remove queued requests. A retry asks again for a waiting job that was denied.
  std::vector<ReserveFunds> withdraw_retries(const std::function<bool(const ReserveFunds&)>& matches);
  std::vector<ReserveFunds> withdraw_all();
  void withdraw_for(std::string_view id);

  // The call to make now, if any. There is no other until finish() or postpone().
  std::optional<AmCall> next(const Funds& funds, SteadyTime now);
  // When next() will have a call; SteadyTime::max() if there is nothing to send, or a call is outstanding.
  [[nodiscard]] SteadyTime due(const Funds& funds) const;
  // Returns the outstanding call, if there is one.
  std::optional<AmCall> finish();
  // Drops the outstanding call and pauses, because the state that goes with the call could not be committed.
  void postpone(SteadyTime now);

  void note_answer() { failures_ = 0; }
  // After n faults in a row, no call is made for min(5 n, 30) seconds.
  void note_fault(SteadyTime now);
  // Whether the last call failed, and the pause after it has not ended.
  [[nodiscard]] bool is_down(SteadyTime now) const { return failures_ > 0 && now < not_before_; }
  // The allocation manager does not have a charge whose answer was lost. The charge may still be on its way, so it is
  // checked again ten minutes later before it is sent again. Other transactions go on meanwhile.
  void note_charge_not_found(std::int64_t number, SteadyTime now);
  // A refused charge is sent again after ten minutes.
  void note_refusal(std::int64_t number, SteadyTime now);
  void forget_refusal(std::int64_t number) { refused_.erase(number); }
  [[nodiscard]] std::size_t refused_count() const { return refused_.size(); }

 private:
  // The outbox number of the transaction to send next, and the earliest time to send it.
  [[nodiscard]] std::optional<std::pair<std::int64_t, SteadyTime>> next_transaction(const Funds& funds) const;
  // A transaction of the job at the head of the queue. It must be sent first, or it would release the job's new lien.
  [[nodiscard]] std::optional<std::int64_t> blocking_transaction(const Funds& funds) const;
  [[nodiscard]] bool may_request_lien(const Funds& funds) const {
    return !requests_.empty() && !blocking_transaction(funds);
  }
  std::vector<ReserveFunds> withdraw(const std::function<bool(const ReserveFunds&)>& matches);

  std::deque<ReserveFunds> requests_;
  std::set<std::string> requested_jobs_;  // of requests_, and of the outstanding call
  std::optional<AmCall> outstanding_;
  bool is_turn_of_transactions_ = false;
  std::int64_t failures_ = 0;  // in a row
  SteadyTime not_before_;
  std::map<std::int64_t, SteadyTime> paused_until_;  // by outbox number
  std::set<std::int64_t> refused_;                   // outbox numbers
};

}  // namespace lanai

// The scheduler as a state machine: events in, calls out. It has no clock, thread or socket of its own, so the tests
// run it under virtual time.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <unordered_set>

#include "base/error.hpp"
#include "loop/board.hpp"
#include "loop/call.hpp"
#include "loop/commenter.hpp"
#include "loop/log.hpp"
#include "loop/order.hpp"
#include "loop/poll_timer.hpp"
#include "loop/programs.hpp"
#include "planner/pass.hpp"
#include "policy/holds.hpp"

namespace lanai {

struct Moment {
  Instant wall;
  SteadyTime steady;
};

class NotSaved : public Error {
 public:
  using Error::Error;
};

// Works out a change from the Ledger, and from a View that was made with it. May throw Error.
using Amendment = std::function<LedgerChanges(const Ledger&, const View&)>;

class Loop {
 public:
  struct Services {
    std::function<void(const LedgerChanges&)> commit;  // throws Error, having changed nothing
    std::function<void(const Status&)> publish;
    Log log;
    std::function<void(ProgramCall)> run = [](const ProgramCall&) {};
    // Adds to the daily statistics files. Throws Error, and is then given the same lines again.
    std::function<void(std::span<const StatisticsLine>)> record = [](std::span<const StatisticsLine>) {};
    // What Maui has left, as it applies to the first read. May be empty.
    std::function<LedgerChanges(const Snapshot&, const Ledger&, Instant)> inherit;
    Instant inherited_until;  // up to when Maui has charged usage
  };

  Loop(std::shared_ptr<const Config> config, Ledger ledger, Services services);

  // What to ask of the resource manager now, if anything. One call is outstanding at a time.
  std::optional<Call> next_call(Moment now);
  void complete(Outcome outcome, Moment now);
  // When next_call will have something, if no event comes first.
  [[nodiscard]] SteadyTime next_due() const;

  void wake(Moment now) { timer_.wake(now.steady, *config_); }
  // Refreshes the View soon, without thereby starting anything.
  void look() { timer_.look(); }
  void reconfigure(std::shared_ptr<const Config> config, Moment now);
  // When this returns, the change is stored and published, and no start that it forbids will be sent. Throws Error.
  // Returns those of the jobs whose start had been sent already.
  std::vector<std::string> change_holds(const HoldChange& change, std::span<const Job* const> jobs, Deed deed,
                                        Moment now);
  // When this returns, the change is stored and is in the View that it returns. Starts that it bears on, and that
  // have not been sent, are planned again. It must not be called before the first read. Throws Error.
  std::shared_ptr<const View> amend(const Amendment& amendment, Moment now);
  // Stores what takes no pass to show. Throws Error.
  void note(const Deed& deed);
  // It is sent after the starts that are under way.
  void place(Order order);
  // Fails those that are still open.
  void abandon_orders(std::string_view why);

  // These throw Error. With passes to go, the first resumes scheduling until they have run.
  void stop_after(std::int64_t passes, const Deed& deed, Moment now);
  void resume_after(Seconds delay, const Deed& deed, Moment now);
  void reset_statistics(const Deed& deed, Moment now);
  // How long the last iteration took, which only the one who has a clock can say.
  void note_effort(SteadyClock::duration effort);

 private:
  [[nodiscard]] bool acts() const { return config_->mode.value == ServerMode::normal; }
  std::optional<Call> choose_call(Moment now);
  std::optional<Call> choose_order(Moment now);
  [[nodiscard]] bool is_ready(const Order& order) const;
  void refuse_orders(std::string_view why);
  void finish_order(OrderResult result);
  bool take_over(Moment now);
  void write_statistics();
  void count_down(Moment now);
  void set_controls(const Controls& controls, const Deed& deed, Moment now);
  void take_reading(Reading reading, Moment now);
  void take_refusal(const StartJob& start, const Refusal& refusal, Moment now);
  void take_answer(const ActOnJob& act, const std::optional<Refusal>& refusal, Moment now);
  void take_fault(const Call& call, std::string fault, Moment now);
  void run_pass(Moment now);
  void queue_actions(const Plan& plan, LedgerChanges& changes);
  void withdraw(const std::function<bool(const Call&)>& which);
  void withdraw_all();
  void withdraw_starts_of(const std::unordered_set<std::string_view>& ids);
  void withdraw_starts_to_be_cancelled();
  void commit_or_throw(const LedgerChanges& changes);
  void show_change(Moment now);
  void run_program(std::optional<ProgramCall> call) const;
  void plan_next_poll(const Plan& plan, Moment now);
  void refresh_view(Moment now);
  void show(Plan plan, View::Effect effect);
  bool try_commit(const LedgerChanges& changes);
  void log_restraints(const View& view) const;

  std::shared_ptr<const Config> config_;
  Scheduler scheduler_;
  Accountant accountant_;
  Ledger ledger_;
  Services services_;
  std::shared_ptr<const Snapshot> as_read_;
  std::shared_ptr<const Snapshot> cluster_;  // the same, with what setqos has changed
  Status status_;
  PollTimer timer_;
  Commenter commenter_;
  std::optional<Call> outstanding_;
  std::deque<Call> unsent_;  // starts and interventions that are in the Ledger already
  std::optional<SteadyTime> unsent_expire_;
  std::deque<Order> orders_;
  std::optional<Order> order_sent_;
  std::optional<std::int64_t> passes_to_stop_;
  std::string statistics_fault_;
  bool watched_ = false;  // the last read was answered and charged for
  std::vector<std::string> warnings_;
};

}  // namespace lanai

// The scheduler as a state machine: events in, calls out. It has no clock, thread or socket of its own, so the tests
// run it under virtual time.
#pragma once

#include <deque>
#include <functional>
#include <span>

#include "base/error.hpp"
#include "daemon/board.hpp"
#include "daemon/call.hpp"
#include "daemon/commenter.hpp"
#include "daemon/log.hpp"
#include "daemon/poll_timer.hpp"
#include "daemon/programs.hpp"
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
  std::vector<std::string> change_holds(const HoldChange& change, std::span<const Job* const> jobs, Moment now);
  // When this returns, the change is stored and is in the View that it returns. Starts that have not been sent are
  // planned again. It must not be called before the first read. Throws Error.
  std::shared_ptr<const View> amend(const Amendment& amendment, Moment now);

 private:
  [[nodiscard]] bool acts() const { return config_->mode.value == ServerMode::normal; }
  std::optional<Call> choose_call(Moment now);
  void take_reading(Reading reading, Moment now);
  void take_refusal(const StartJob& start, const Refusal& refusal, Moment now);
  void take_answer(const ActOnJob& act, const std::optional<Refusal>& refusal, Moment now);
  void take_fault(std::string fault, Moment now);
  void run_pass(Moment now);
  void queue_actions(const Plan& plan, LedgerChanges& changes);
  void withdraw(const std::function<bool(const Call&)>& which);
  void commit_or_throw(const LedgerChanges& changes);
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
  std::shared_ptr<const Snapshot> cluster_;
  Status status_;
  PollTimer timer_;
  Commenter commenter_;
  std::optional<Call> outstanding_;
  std::deque<Call> unsent_;  // starts and interventions that are in the Ledger already
  std::optional<SteadyTime> unsent_expire_;
  bool watched_ = false;  // the last read was answered and charged for
  std::vector<std::string> warnings_;
};

}  // namespace lanai

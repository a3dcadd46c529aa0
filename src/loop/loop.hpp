// The scheduler as a state machine: events in, calls out. It has no clock, thread or socket of its own, so the tests
// run it under virtual time.
#pragma once

#include <deque>
#include <functional>
#include <set>
#include <span>
#include <unordered_set>

#include "base/error.hpp"
#include "loop/board.hpp"
#include "loop/call.hpp"
#include "loop/channel.hpp"
#include "loop/federation.hpp"
#include "loop/log.hpp"
#include "loop/programs.hpp"
#include "loop/teller.hpp"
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

// A pass that has no effect, and the Ledger that it was given.
struct Rehearsal {
  std::shared_ptr<const View> view;
  Ledger ledger;
};

class Loop {
 public:
  struct Services {
    std::function<void(const LedgerChanges&)> commit;  // throws Error, having changed nothing
    std::function<void(const Status&)> publish;
    Log log;
    std::function<void(ProgramCall)> run = [](const ProgramCall&) {};
    // For each start that a resource manager has taken.
    std::function<void(bool backfilled)> started = [](bool) {};
    // Adds to the daily statistics files. Throws Error, and is then given the same lines again.
    std::function<void(std::span<const StatisticsLine>)> record = [](std::span<const StatisticsLine>) {};
    // What Maui has left, as it applies to the first read. May be empty.
    std::function<LedgerChanges(const Snapshot&, const Ledger&, Instant)> inherit;
    Instant inherited_until;  // up to when Maui has charged usage
  };

  Loop(std::shared_ptr<const Config> config, Ledger ledger, Services services);

  // What to ask now of the resource manager at that place in the Config, if anything. Each has one call outstanding at
  // a time.
  std::optional<Call> next_call(Moment now, std::size_t manager = 0);
  void complete(Outcome outcome, Moment now, std::size_t manager = 0);
  // The same for the allocation manager.
  std::optional<BankCall> next_bank_call(Moment now);
  void complete(BankOutcome outcome, Moment now);
  // When there will be a call for one of them, if no event comes first.
  [[nodiscard]] SteadyTime next_due() const;

  void wake(Moment now);
  void wake(Moment now, std::size_t manager) { channels_.at(manager).timer.wake(now.steady, *config_); }
  // Refreshes the View soon, without thereby starting anything.
  void look();
  // The managers must be as many as before, and have the same tags.
  void reconfigure(std::shared_ptr<const Config> config, Moment now);
  // When this returns, the change is stored and published, and no start that it forbids will be sent. Throws Error.
  // Returns those of the jobs whose start had been sent already.
  std::vector<std::string> change_holds(const HoldChange& change, std::span<const Job* const> jobs, Deed deed,
                                        Moment now);
  // When this returns, the change is stored and is in the View that it returns. Starts that it bears on, and that
  // have not been sent, are planned again. It must not be called before the first read. Throws Error.
  std::shared_ptr<const View> amend(const Amendment& amendment, Moment now);
  // Over the last read. It must not be called before the first.
  Rehearsal rehearse(Moment now);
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
  [[nodiscard]] ManagerStatus& status_of(const Channel& channel) { return status_.managers[channel.number]; }
  [[nodiscard]] bool fails(const Channel& channel) const { return !status_.managers[channel.number].fault.empty(); }
  [[nodiscard]] Channel& channel_of(const Job& job) { return channels_[config_->manager_of(job.id)]; }
  void log(const Channel& channel, LogLevel level, std::string_view message) const;
  void poll_all_by(SteadyTime time);

  // Moves the Ledger's times if the wall clock has been set, and so comes before all else that reads or writes them.
  // Returns false while that cannot be stored.
  bool follow_clock(Moment now);

  // Calls and their outcomes.
  std::optional<Call> choose_call(Channel& channel, Moment now);
  [[nodiscard]] SteadyTime next_due(const Channel& channel) const;
  void take_start(const StartJob& start) const;
  void take_refusal(Channel& channel, const StartJob& start, const Refusal& refusal, Moment now);
  void take_answer(Channel& channel, const ActOnJob& act, const std::optional<Refusal>& refusal, Moment now);
  void take_fault(Channel& channel, const Call& call, std::string fault, Moment now);
  void withdraw(const std::function<bool(const Call&)>& which);
  void withdraw(Channel& channel, const std::function<bool(const Call&)>& which);
  void withdraw_all();
  void withdraw_all(Channel& channel);

  // What follows a read.
  void take_reading(Channel& channel, Reading reading, Moment now);
  void log_warnings(Channel& channel, std::vector<std::string> warnings);
  void log_cluster_findings();
  bool take_over(Moment now);
  bool follow_jobs(Channel& channel, Moment now);
  void assemble();
  void adopt(std::shared_ptr<const Config> config);
  void account(Channel& channel, Hindsight hindsight, Moment now);
  void write_statistics();
  bool hear(Channel& channel, std::vector<Petition> petitions, Moment now);
  void rule_on(Channel& channel, std::shared_ptr<const Petition> petition, Moment now);
  void run_pass(Channel& channel, Moment now);
  void leave_to_others(const Channel& channel, Plan& plan, Moment now);
  void queue_actions(Channel& channel, const Plan& plan, LedgerChanges& changes);
  void plan_next_poll(Channel& channel, const Plan& plan, Moment now);
  void refresh_view(Moment now);
  void observe(Moment now);
  void show_unacted(Plan plan, Moment now);
  void show(Plan plan, View::Effect effect);
  bool try_commit(const LedgerChanges& changes);
  void log_restraints(const View& view) const;
  void run_program(std::optional<ProgramCall> call) const;

  // The allocation manager.
  [[nodiscard]] bool charges() const { return acts() && config_->bank.is_on(); }
  [[nodiscard]] Denial denial_of(const ReserveFunds& wish) const;
  void end_outage(Moment now);
  void take_bank_fault(const ReserveFunds* failed, const std::string& fault, Moment now);
  void take_funds(const ReserveFunds& wish, BankOutcome outcome, Moment now);
  void share_shortfall(const ReserveFunds& refused, const Denial& denial, Moment now, LedgerChanges& changes);
  void take_receipt(const SendPosting& sent, const BankOutcome& outcome, Moment now);
  void set_funding(const ReserveFunds& wish, Name account, std::optional<Denial> denial, Moment now,
                   LedgerChanges& changes) const;
  [[nodiscard]] ReserveFunds wish_for(const Job& job, const Allocation& allocation, Seconds duration) const;
  [[nodiscard]] const Decision* last_decision(std::string_view id) const;
  [[nodiscard]] Seconds planned_walltime(const Job& job) const;
  void review_funds(const Channel& channel, Moment now);
  void review_funds_of(JobIndex index, const JobRecord& record, Moment now, LedgerChanges& changes);
  bool ask_for_funds(const Job& job, const Allocation& allocation, Seconds walltime);
  void await_funds(Plan& plan, Moment now);
  void describe_bank();

  // Commands.
  std::optional<Call> choose_order(Channel& channel, Moment now);
  [[nodiscard]] bool has_order_ready(const Channel& channel) const;
  void count_down(Moment now);
  void set_controls(const Controls& controls, const Deed& deed, Moment now);
  void withdraw_starts_of(const std::unordered_set<std::string_view>& ids);
  void withdraw_starts_to_be_cancelled(const Channel& channel);
  void commit_or_throw(const LedgerChanges& changes);
  void show_change(Moment now);

  std::shared_ptr<const Config> written_;
  std::shared_ptr<const Config> config_;  // the same, with the managers' pools
  Scheduler scheduler_;
  Accountant accountant_;
  Ledger ledger_;
  Services services_;
  std::deque<Channel> channels_;
  Teller teller_;
  Federation federation_;
  std::shared_ptr<const Snapshot> cluster_;  // as read, with what the Ledger lays over it
  Status status_;
  std::optional<Moment> clock_;      // a time by which the Ledger goes
  std::optional<Instant> reckoned_;  // when usage was last charged
  std::optional<std::int64_t> passes_to_stop_;
  std::set<std::string> logged_findings_;
};

}  // namespace lanai

// The scheduler as a state machine: events in, calls out. It has no clock, thread or socket of its own, so the tests
// run it under virtual time.
#pragma once

#include <deque>
#include <functional>
#include <set>
#include <span>
#include <unordered_set>

#include "base/error.hpp"
#include "daemon/loop/am_request_queue.hpp"
#include "daemon/loop/log.hpp"
#include "daemon/loop/programs.hpp"
#include "daemon/loop/rm_call.hpp"
#include "daemon/loop/rm_session.hpp"
#include "daemon/loop/snapshot_merger.hpp"
#include "daemon/loop/status_publisher.hpp"
#include "sched/pass.hpp"
#include "sched/policy/holds.hpp"

namespace lanai {

struct Moment {
  Instant wall;
  SteadyTime steady;
};

class NotSaved : public Error {
 public:
  using Error::Error;
};

// Works out a change from the SchedulerState, and from a View that was made with it. May throw Error.
using Amendment = std::function<StateUpdate(const SchedulerState&, const View&)>;

// A pass that has no effect, and the SchedulerState that it was given.
struct DryRun {
  std::shared_ptr<const View> view;
  SchedulerState state;
};

class Loop {
 public:
  struct Services {
    std::function<void(const StateUpdate&)> commit;  // throws Error, having changed nothing
    std::function<void(const Status&)> publish;
    Log log;
    std::function<void(ProgramCall)> run = [](const ProgramCall&) {};
    // For each start that a resource manager has taken.
    std::function<void(bool backfilled)> started = [](bool) {};
    // Adds to the daily statistics files. Throws Error, and is then given the same lines again.
    std::function<void(std::span<const StatisticsLine>)> record = [](std::span<const StatisticsLine>) {};
    // What Maui has left, as it applies to the first read. May be empty.
    std::function<StateUpdate(const Snapshot&, const SchedulerState&, Instant)> inherit;
    Instant inherited_until;  // up to when Maui has charged usage
  };

  Loop(std::shared_ptr<const Config> config, SchedulerState state, Services services);

  // What to ask now of the resource manager at that place in the Config, if anything. Each has one call outstanding at
  // a time.
  std::optional<RmCall> next_call(Moment now, std::size_t manager = 0);
  void complete(RmOutcome outcome, Moment now, std::size_t manager = 0);
  // The same for the allocation manager.
  std::optional<AmCall> next_bank_call(Moment now);
  void complete(AmOutcome outcome, Moment now);
  // When there will be a call for one of them, if no event comes first.
  [[nodiscard]] SteadyTime next_due() const;

  void wake(Moment now);
  void wake(Moment now, std::size_t manager) { sessions_.at(manager).timer.wake(now.steady, *config_); }
  // Refreshes the View soon, without thereby starting anything.
  void look();
  // The managers must be as many as before, and have the same tags.
  void reconfigure(std::shared_ptr<const Config> config, Moment now);
  // When this returns, the change is stored and published, and no start that it forbids will be sent. Throws Error.
  // Returns those of the jobs whose start had been sent already.
  std::vector<std::string> change_holds(const HoldChange& change, std::span<const Job* const> jobs,
                                        AuditRecord audit_record, Moment now);
  // When this returns, the change is stored and is in the View that it returns. Starts that it bears on, and that
  // have not been sent, are planned again. It must not be called before the first read. Throws Error.
  std::shared_ptr<const View> amend(const Amendment& amendment, Moment now);
  // Over the last read. It must not be called before the first.
  DryRun rehearse(Moment now);
  // Stores what takes no pass to show. Throws Error.
  void note(const AuditRecord& audit_record);
  // It is sent after the starts that are under way.
  void place(JobCommand order);
  // Fails those that are still open.
  void abandon_orders(std::string_view why);

  // These throw Error. With passes to go, the first resumes scheduling until they have run.
  void stop_after(std::int64_t passes, const AuditRecord& audit_record, Moment now);
  void resume_after(Seconds delay, const AuditRecord& audit_record, Moment now);
  void reset_statistics(const AuditRecord& audit_record, Moment now);
  // How long the last iteration took, which only the one who has a clock can say.
  void note_effort(SteadyClock::duration effort);

 private:
  [[nodiscard]] bool acts() const { return config_->mode.value == ServerMode::normal; }
  [[nodiscard]] ManagerStatus& status_of(const RmSession& session) { return status_.managers[session.number]; }
  [[nodiscard]] bool fails(const RmSession& session) const { return !status_.managers[session.number].fault.empty(); }
  [[nodiscard]] RmSession& session_of(const Job& job) { return sessions_[config_->manager_of(job.id)]; }
  void log(const RmSession& session, LogLevel level, std::string_view message) const;
  void poll_all_by(SteadyTime time);

  // Moves the SchedulerState's times if the wall clock has been set, and so comes before all else that reads or writes
  // them. Returns false while that cannot be stored.
  bool follow_clock(Moment now);

  // Calls and their outcomes.
  std::optional<RmCall> choose_call(RmSession& session, Moment now);
  [[nodiscard]] SteadyTime next_due(const RmSession& session) const;
  void take_start(const StartJob& start) const;
  void take_refusal(RmSession& session, const StartJob& start, const Refusal& refusal, Moment now);
  void take_answer(RmSession& session, const ActOnJob& act, const std::optional<Refusal>& refusal, Moment now);
  void take_fault(RmSession& session, const RmCall& call, std::string fault, Moment now);
  void withdraw(const std::function<bool(const RmCall&)>& which);
  void withdraw(RmSession& session, const std::function<bool(const RmCall&)>& which);
  void withdraw_all();
  void withdraw_all(RmSession& session);

  // What follows a read.
  void take_reading(RmSession& session, PollResult reading, Moment now);
  void log_warnings(RmSession& session, std::vector<std::string> warnings);
  void log_cluster_findings();
  bool take_over(Moment now);
  bool follow_jobs(RmSession& session, Moment now);
  void assemble();
  void adopt(std::shared_ptr<const Config> config);
  void account(RmSession& session, AccountingInput hindsight, Moment now);
  void write_statistics();
  bool hear(RmSession& session, std::vector<RmRequest> rm_requests, Moment now);
  void rule_on(RmSession& session, std::shared_ptr<const RmRequest> rm_request, Moment now);
  void run_pass(RmSession& session, Moment now);
  void leave_to_others(const RmSession& session, Plan& plan, Moment now);
  void queue_actions(RmSession& session, const Plan& plan, StateUpdate& changes);
  void plan_next_poll(RmSession& session, const Plan& plan, Moment now);
  void refresh_view(Moment now);
  void observe(Moment now);
  void show_unacted(Plan plan, Moment now);
  void show(Plan plan, View::Effect effect);
  bool try_commit(const StateUpdate& changes);
  void log_restraints(const View& view) const;
  void run_program(std::optional<ProgramCall> call) const;

  // The allocation manager.
  [[nodiscard]] bool charges() const { return acts() && config_->bank.is_on(); }
  [[nodiscard]] Denial denial_of(const ReserveFunds& wish) const;
  void end_outage(Moment now);
  void take_bank_fault(const ReserveFunds* failed, const std::string& fault, Moment now);
  void take_funds(const ReserveFunds& wish, AmOutcome outcome, Moment now);
  void share_shortfall(const ReserveFunds& refused, const Denial& denial, Moment now, StateUpdate& changes);
  void take_receipt(const SendTransaction& sent, const AmOutcome& outcome, Moment now);
  void set_funding(const ReserveFunds& wish, Name account, std::optional<Denial> denial, Moment now,
                   StateUpdate& changes) const;
  [[nodiscard]] ReserveFunds wish_for(const Job& job, const Allocation& allocation, Seconds duration) const;
  [[nodiscard]] const Decision* last_decision(std::string_view id) const;
  [[nodiscard]] Seconds planned_walltime(const Job& job) const;
  void review_funds(const RmSession& session, Moment now);
  void review_funds_of(JobIndex index, const JobRecord& record, Moment now, StateUpdate& changes);
  bool ask_for_funds(const Job& job, const Allocation& allocation, Seconds walltime);
  void await_funds(Plan& plan, Moment now);
  void describe_bank();

  // Commands.
  std::optional<RmCall> choose_order(RmSession& session, Moment now);
  [[nodiscard]] bool has_order_ready(const RmSession& session) const;
  void count_down(Moment now);
  void set_controls(const Controls& controls, const AuditRecord& audit_record, Moment now);
  void withdraw_starts_of(const std::unordered_set<std::string_view>& ids);
  void withdraw_starts_to_be_cancelled(const RmSession& session);
  void commit_or_throw(const StateUpdate& changes);
  void show_change(Moment now);

  std::shared_ptr<const Config> written_;
  std::shared_ptr<const Config> config_;  // the same, with the managers' pools
  Scheduler scheduler_;
  Accountant accountant_;
  SchedulerState state_;
  Services services_;
  std::deque<RmSession> sessions_;
  AmRequestQueue am_queue_;
  SnapshotMerger merger_;
  std::shared_ptr<const Snapshot> cluster_;  // as read, with what the SchedulerState lays over it
  Status status_;
  std::optional<Moment> clock_;      // a time by which the SchedulerState goes
  std::optional<Instant> reckoned_;  // when usage was last charged
  std::optional<std::int64_t> passes_to_stop_;
  std::set<std::string> logged_findings_;
};

}  // namespace lanai

// The daemon's scheduling loop, as a state machine: it is told of events, and asked which calls it wants made. It has
// no clock, thread or socket, so the tests run it under virtual time. One thread makes all calls to it.
//
// The Loop itself only orders the work. After each poll it has the jobs accounted for (RunAccounting), runs a pass
// (ClusterView), holds back the starts that lack funds (FundingManager), commits the rest (StateCommitter) and sends
// them (Dispatcher). Then it publishes a Status, from which other threads answer queries.
#pragma once

#include <deque>
#include <functional>

#include "daemon/loop/funding_manager.hpp"
#include "daemon/loop/power_manager.hpp"
#include "daemon/loop/rm_request_handler.hpp"
#include "daemon/loop/run_accounting.hpp"
#include "sched/ranges/range_learner.hpp"

namespace lanai {

class Loop {
 public:
  // The Loop's effects, other than calls and commits.
  struct Services {
    std::function<void(const Status&)> publish;
    Log log;
    std::function<void(ProgramCall)> run_program = [](const ProgramCall&) {};
    // Is called for each start that a resource manager has accepted.
    std::function<void(bool backfilled)> count_start = [](bool) {};
    RunAccounting::AppendStatistics append_statistics = [](std::span<const StatisticsLine>) {};
    // Converts Maui's saved state, given the first poll. Empty if there is none to import.
    std::function<StateUpdate(const Snapshot&, const SchedulerState&, Instant)> import_maui_state;
    Instant maui_charged_until;  // up to when Maui has charged usage
  };

  // `state` is what `store` holds.
  Loop(std::shared_ptr<const Config> config, StateStore& store, SchedulerState state, Services services);
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() = default;

  // Work for other threads. Each next_ function returns nothing until the outcome of its last result has been given to
  // complete(). `manager` is a resource manager's index in the Config.
  std::optional<RmCall> next_rm_call(Moment now, std::size_t manager = 0);
  void complete(RmOutcome outcome, Moment now, std::size_t manager = 0);
  std::optional<AmCall> next_am_call(Moment now);
  void complete(AmOutcome outcome, Moment now);
  std::optional<CommentReview> next_comment_review(std::size_t manager = 0);
  void complete(CommentBatch batch, std::size_t manager = 0);
  // The outcome of a run of a LICENSECFG's command. If it is news, a poll follows.
  void note_licence_count(const std::string& source, LicenceCount count, Moment now);
  // When one of the next_ functions will have work, if no event comes first.
  [[nodiscard]] SteadyTime next_due() const;

  // Polls every resource manager, or one, soon, because something may have changed there. See PollTimer::wake().
  void wake(Moment now);
  void wake(Moment now, std::size_t manager);
  // Polls soon to refresh the View (the record of the latest pass, which queries read), without starting any job.
  void request_refresh();
  // The new Config must have as many resource managers as the old, with the same tags.
  void reconfigure(std::shared_ptr<const Config> config, Moment now);

  // For a daemon that shares its state (STATECFG). A standby polls and plans, so that it can answer queries and take
  // over at once, but commits and sends nothing. Its state changes only by follow() and replace_state().
  void stand_by();
  void follow(const StateUpdate& update);
  void replace_state(SchedulerState state);
  // Goes on as a daemon does after a restart: it settles the open starts and charges from a poll that begins after
  // this.
  void lead(Moment now);
  // Withdraws the starts and actions that have not been sent, so that the next leader need not wait for them.
  void withdraw_unsent();
  // Whether a start or another action on a job has been sent, and not yet answered.
  [[nodiscard]] bool awaits_action() const;
  [[nodiscard]] const SchedulerState& state() const { return context_.state(); }
  // Commits the notes, with an audit record if there is one. Throws NotSaved.
  void set_leader_notes(LeaderNotes notes, std::vector<AuditRecord> audit_records = {});

  // When this returns, the change is committed and published, and no start that it forbids will be sent. Throws
  // NotSaved, NotAuthorized or Error, having changed nothing.
  StateCommandResult execute(const StateCommand& command, Moment now);
  // Queues the command behind the starts of the latest pass. A cancellation withdraws its job's unsent start. In TEST
  // mode, or while the job's resource manager is failing, the command fails at once.
  void submit(JobCommand command, JobCommandQueue::OnResult on_result, Moment now);
  // Gives a result to every JobCommand that has none yet. `reason` completes "nothing was sent, as ".
  void abandon_job_commands(std::string_view reason);
  // Runs a pass on the latest poll, with no effect. It must not be called before the first poll.
  DryRun dry_run(Moment now);
  // Publishes how long the last iteration took, which only the caller can measure.
  void note_iteration_time(SteadyClock::duration time);

 private:
  // The parts whose memory is true only while this daemon's own commits are the only ones. A new leader begins with new
  // ones.
  struct LeaderParts {
    LeaderParts(LoopContext& context, ClusterView& cluster, const Services& services);

    RunAccounting accounting;
    FundingManager funding;
    RmRequestHandler rm_requests;
    PowerManager power;
    RangeLearner start_ranges;
  };

  [[nodiscard]] bool is_standby() const { return context_.committer.is_standby(); }
  void show_as_standby(RmSession& session, Moment now);
  std::optional<RmCall> choose_call(RmSession& session, Moment now);
  void handle_answer(RmSession& session, const RmCall& call, RmOutcome outcome, Moment now);
  void handle_fault(RmSession& session, const RmCall& call, std::string fault, Moment now);

  // One iteration.
  void iterate(RmSession& session, RmOutcome outcome, Moment now);
  bool import_maui_state(const RmSession& session, Moment now);
  void run_pass(RmSession& session, Moment now);
  void leave_to_other_managers(const RmSession& session, Plan& plan, Moment now);
  void count_down_to_stop(Instant now);

  std::vector<std::string> withdraw_held_starts(const ChangeHolds& command);
  void show_change(Moment now);
  void publish() const;

  Services services_;
  LoopContext context_;
  ClusterView cluster_;
  std::unique_ptr<LeaderParts> parts_;
  // While a call to the allocation manager is outstanding: whether the present `parts_` have made it.
  std::optional<bool> is_am_call_current_;
  std::deque<RmSession> sessions_;  // in the Config's order
  SchedulerStats stats_;
  std::optional<std::int64_t> iterations_until_stop_;  // for schedctl -S
};

}  // namespace lanai

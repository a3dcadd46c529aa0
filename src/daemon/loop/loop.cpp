#include "daemon/loop/loop.hpp"

#include <algorithm>
#include <utility>

#include "base/overloaded.hpp"
#include "base/text.hpp"
#include "daemon/loop/deferral_notices.hpp"
#include "explain/wording/phrases.hpp"

namespace lanai {
namespace {

std::string shared_nodes_warning(const std::vector<Name>& nodes) {
  const auto named = std::min<std::ptrdiff_t>(std::ssize(nodes), 4);
  return fmt::format("a node that two resource managers list runs only the earlier one's jobs: {}",
                     some_of({nodes.begin(), nodes.begin() + named}, std::ssize(nodes)));
}

JobCommandResult command_result_of(const RmCall& call, const RmOutcome& outcome) {
  if (!outcome.fault.empty()) return {"it is not known whether the request took effect: " + outcome.fault};
  const auto* start = std::get_if<StartJob>(&call);
  return {outcome.refusal ? "the resource manager refused: " + outcome.refusal->message : "",
          start != nullptr ? start->allocation : Allocation{}};
}

SteadyTime next_due_of(const RmSession& session) {
  if (session.outstanding) return SteadyTime::max();
  if (!session.dispatcher.empty() || session.reply || session.commands.has_command_ready()) return {};
  return std::min(session.poller.timer.due(),
                  session.poller.is_failing() ? SteadyTime::max() : session.commenter.due());
}

}  // namespace

Loop::LeaderParts::LeaderParts(LoopContext& context, ClusterView& cluster, const Services& services)
    : accounting{context, std::max(context.state().accounts.until, services.maui_charged_until),
                 services.append_statistics},
      funding{context, cluster},
      rm_requests{context, cluster},
      power{context, cluster} {}

Loop::Loop(std::shared_ptr<const Config> config, StateStore& store, SchedulerState state, Services services)
    : services_{std::move(services)},
      context_{std::move(config), {store, std::move(state), services_.log}, services_.log, services_.run_program},
      cluster_{context_},
      parts_{std::make_unique<LeaderParts>(context_, cluster_, services_)} {
  while (sessions_.size() < context_.config->managers.size())
    sessions_.emplace_back(context_, cluster_, sessions_.size());
  publish();
}

void Loop::publish() const {
  Status status{.config = context_.config,
                .view = cluster_.view(),
                .managers = {},
                .allocation_manager = parts_->funding.report(),
                .statistics_fault = parts_->accounting.statistics_fault(),
                .stats = stats_,
                .denied = parts_->rm_requests.denied()};
  for (const auto& session : sessions_) status.managers.push_back(session.poller.status());
  context_.committer.describe(status);
  services_.publish(status);
}

// Calls and their outcomes.

std::optional<RmCall> Loop::next_rm_call(Moment now, std::size_t manager) {
  context_.committer.follow_clock(now);
  auto& session = sessions_.at(manager);
  if (session.outstanding) return std::nullopt;
  const bool had_command = session.commands.has_command_ready();
  session.outstanding = choose_call(session, now);
  if (session.outstanding) session.poller.note_call_sent(now.steady);
  if (session.outstanding || had_command) publish();
  return session.outstanding;
}

// Starts, other actions, users' commands and replies all go before the next poll, which then shows their effect.
// Comments come last.
std::optional<RmCall> Loop::choose_call(RmSession& session, Moment now) {
  auto& poller = session.poller;
  if (is_standby()) return poller.next(now.steady, std::nullopt);
  if (session.dispatcher.withdraw_if_expired(now.steady)) poller.timer.poll_by(now.steady);
  if (auto call = session.dispatcher.next(now.steady, poller.timer.began())) {
    session.commenter.yield_to_start(now.steady);
    return call;
  }
  if (auto call = session.commands.next(now)) return call;
  if (auto reply = std::exchange(session.reply, std::nullopt); reply && !poller.is_failing()) return reply;
  if (auto poll = poller.next(now.steady, parts_->accounting.gap_start(session.manager, now.wall))) return poll;
  return poller.is_failing() ? std::nullopt : session.commenter.next(now.steady);
}

void Loop::complete(RmOutcome outcome, Moment now, std::size_t manager) {
  context_.committer.follow_clock(now);
  auto& session = sessions_.at(manager);
  const auto call = std::exchange(session.outstanding, std::nullopt).value_or(PollCluster{});
  session.poller.note_call_returned();
  publish();  // so that the resource manager does not seem slow to answer while the pass runs
  auto result = command_result_of(call, outcome);
  if (std::exchange(session.is_outstanding_stale, false)) {
    session.poller.timer.poll_by(now.steady);  // another daemon may have led since, so the outcome says nothing of now
  } else if (outcome.fault.empty()) {
    handle_answer(session, call, std::move(outcome), now);
  } else {
    handle_fault(session, call, std::move(outcome.fault), now);
  }
  publish();
  session.commands.finish(std::move(result));
}

void Loop::handle_answer(RmSession& session, const RmCall& call, RmOutcome outcome, Moment now) {
  const auto& refusal = outcome.refusal;
  if (refusal) session.poller.note_refusal(call, *refusal, now.wall);
  const auto poll_with_nodes = [&] {
    session.poller.timer.list_nodes_next();
    session.poller.timer.poll_by(now.steady);
  };
  const Overloaded handle{
      [&](const PollCluster& /*poll*/) { iterate(session, std::move(outcome), now); },
      [&](const StartJob& start) {
        if (refusal) {
          session.dispatcher.note_refused_start(start, *refusal, now.wall);
          poll_with_nodes();
        } else {
          parts_->accounting.note_accepted_start(start.job->id);
          services_.count_start(session.dispatcher.note_start(start));
        }
      },
      [&](const ActOnJob& action) {
        if (!refusal && is_preemption(action.intervention))
          stats_.note_preemption(*action.job, action.intervention.action, now.wall);
        session.dispatcher.note_action(action, refusal);
        poll_with_nodes();
      },
      [&](const AnswerRmRequest& answer) {
        if (!refusal) return;
        context_.log_for(session.manager, LogLevel::warning,
                         fmt::format("the answer about {} was refused: {}", answer.request->job.id, refusal->message));
      },
      [&](const auto& comment_update) {
        if (refusal) session.commenter.note_refusal(comment_update);
      }};
  std::visit(handle, call);
}

// If the call was a start, its record stays: the job may have started, and only a later poll can tell.
void Loop::handle_fault(RmSession& session, const RmCall& call, std::string fault, Moment now) {
  const bool frees_others = context_.has_several_managers() && !session.poller.is_failing() && cluster_.cluster();
  session.poller.note_fault(call, std::move(fault), now);
  parts_->accounting.note_gap(session.manager);
  session.commands.fail_unsent("the resource manager fails: " + session.poller.status().fault);
  if (session.dispatcher.empty() && !frees_others) return;
  session.dispatcher.withdraw_all();
  if (frees_others) {
    cluster_.merger.mark_unreachable(session.manager);
    cluster_.update_cluster();
    for (auto& each : sessions_) each.poller.timer.poll_by(now.steady);
  }
  cluster_.refresh(now.wall);
}

std::optional<AmCall> Loop::next_am_call(Moment now) {
  context_.committer.follow_clock(now);
  if (is_standby() || is_am_call_current_) return std::nullopt;
  auto call = parts_->funding.next(now);
  if (call) is_am_call_current_ = true;
  return call;
}

void Loop::complete(AmOutcome outcome, Moment now) {
  context_.committer.follow_clock(now);
  if (!std::exchange(is_am_call_current_, std::nullopt).value_or(true) || is_standby()) return;
  for (const auto manager : parts_->funding.complete(std::move(outcome), now))
    sessions_[manager].poller.timer.poll_by(now.steady);
  publish();
}

std::optional<CommentReview> Loop::next_comment_review(std::size_t manager) {
  return sessions_.at(manager).commenter.next_review();
}

void Loop::complete(CommentBatch batch, std::size_t manager) {
  sessions_.at(manager).commenter.complete(std::move(batch));
}

// A start that is not yet sent may rest on licences that have since been taken, so the next pass plans it again.
void Loop::note_licence_count(const std::string& source, LicenceCount count, Moment now) {
  const auto fault = count.fault;
  if (!cluster_.licences.note(source, std::move(count))) return;
  if (!fault.empty())
    context_.log(LogLevel::warning, fmt::format("LICENSECFG[{}]: {}; the jobs that need it wait", source, fault));
  for (auto& session : sessions_) {
    session.dispatcher.withdraw([&](const RmCall& call) {
      const auto* start = std::get_if<StartJob>(&call);
      return start != nullptr && !start->job->request.constraints->generic.empty();
    });
    session.poller.timer.poll_by(now.steady);
  }
}

SteadyTime Loop::next_due() const {
  auto due = is_standby() || is_am_call_current_ ? SteadyTime::max() : parts_->funding.due();
  for (const auto& session : sessions_) due = std::min(due, next_due_of(session));
  return due;
}

// One iteration.

void Loop::iterate(RmSession& session, RmOutcome outcome, Moment now) {
  auto& poll = outcome.poll;
  auto& timer = session.poller.timer;
  auto& merger = cluster_.merger;
  const auto manager = session.manager;
  const auto polled_before = merger.whole();
  merger.update(manager, std::move(poll.cluster));
  if (manager > 0 && !merger.shared_nodes().empty())
    poll.warnings.push_back(shared_nodes_warning(merger.shared_nodes()));
  session.poller.note_poll(outcome.capabilities, std::move(poll.warnings), now.steady);
  stats_.note_poll(*merger.whole(), polled_before.get(), now.wall);
  if (is_standby()) {
    show_as_standby(session, now);
    return;
  }
  const bool is_first_poll = !std::exchange(session.has_polled_as_leader, true);
  const auto before = cluster_.cluster();
  if (!import_maui_state(session, now) ||
      !parts_->accounting.align_records(manager, before.get(), *merger.whole(), now.wall))
    return;

  cluster_.log_new_findings();
  parts_->power.observe(now.wall);
  cluster_.update_cluster();
  session.poller.note_poll_in_use();
  const auto accounted = parts_->accounting.account(manager, before.get(), *cluster_.cluster(),
                                                    {.logged = poll.ended, .was_absent = is_first_poll}, now);
  if (accounted) {
    cluster_.follow_unlisted_runs();
    if (accounted->has_missing_jobs) timer.poll_by(now.steady + absence_that_ends_a_run);
    parts_->funding.review(manager, accounted->ended, parts_->accounting.inventory(), now.wall);
    if (context_.acts() && parts_->rm_requests.handle(session, std::move(poll.rm_requests), now)) return;
  }

  const auto& controls = context_.state().controls;
  if (controls.is_stopped(now.wall)) {
    timer.poll_by(now.steady + std::min(controls.stopped.end - now.wall, context_.config->poll_interval));
  } else if (accounted && !timer.only_refreshes()) {
    run_pass(session, now);
    count_down_to_stop(now.wall);
    return;
  }
  cluster_.observe(now.wall);
}

void Loop::show_as_standby(RmSession& session, Moment now) {
  cluster_.update_cluster();
  session.poller.note_poll_in_use();
  cluster_.refresh(now.wall);
}

// There is no pass and no View until Maui's holds are committed. Maui had only the first resource manager, so the
// others wait for its poll. Returns whether nothing is left to import.
bool Loop::import_maui_state(const RmSession& session, Moment now) {
  auto& convert = services_.import_maui_state;
  if (!convert) return true;
  if (session.manager > 0 ||
      !context_.committer.try_commit(convert(*cluster_.merger.whole(), context_.state(), now.wall)))
    return false;
  convert = nullptr;
  for (auto& other : sessions_) {
    if (other.manager > 0) other.poller.timer.poll_by(now.steady);
  }
  return true;
}

void Loop::run_pass(RmSession& session, Moment now) {
  auto plan = cluster_.plan(now.wall);
  const auto& cluster = *cluster_.cluster();
  ++stats_.iterations;
  parts_->funding.withhold_unfunded(plan, parts_->accounting.inventory(), now.steady);
  if (context_.acts()) {
    leave_to_other_managers(session, plan, now);
    plan.changes.wait_model = parts_->start_ranges.follow(cluster, plan);
  }
  const bool is_committed = session.dispatcher.commit_plan(cluster, plan);
  session.dispatcher.withdraw_starts_of(session.commands.jobs_to_cancel());  // the pass does not know of commands
  session.poller.schedule_follow_up(cluster, plan, !session.dispatcher.empty(), now);
  context_.log_for(session.manager, LogLevel::pass,
                   fmt::format("pass: {}, {} waiting, {} to start", counted(std::ssize(plan.decisions), "job"),
                               plan.queue.size(), plan.starts.size()));
  cluster_.show(std::move(plan), is_committed ? View::Effect::made : View::Effect::postponed);
  if (!is_committed) return;
  announce_deferrals(*cluster_.view(), context_);
  if (context_.acts()) {
    session.commenter.restart(cluster_.view(), context_.config->managers[session.manager].tag,
                              session.poller.status().capabilities);
  }
  // The jobs and nodes of a resource manager that fails are not known, so no host is switched meanwhile.
  if (std::ranges::any_of(sessions_, [](const RmSession& each) { return each.poller.is_failing(); })) return;
  if (const auto next = parts_->power.act())
    session.poller.timer.poll_by(now.steady + std::min(*next - now.wall, context_.config->poll_interval));
  if (parts_->power.awaits_nodes()) session.poller.timer.list_nodes_next();
}

// A pass plans for all resource managers, but only the one that has just been polled is fresh enough to act on. This
// takes the others' jobs out of the plan, and has those resource managers polled at once.
void Loop::leave_to_other_managers(const RmSession& session, Plan& plan, Moment now) {
  if (!context_.has_several_managers()) return;
  const auto manager_of = [&](JobIndex job) { return context_.config->manager_of(cluster_.cluster()->job(job).id); };
  const auto is_foreign = [&](JobIndex job) { return manager_of(job) != session.manager; };
  const auto leave_if_foreign = [&](JobIndex job) {
    if (is_foreign(job)) sessions_[manager_of(job)].poller.timer.poll_by(now.steady);
    return is_foreign(job);
  };
  for (const auto job : plan.starts) {
    if (is_foreign(job)) plan.decisions.edit_verdict<Starts>(job).awaits = Starts::Awaits::manager;
  }
  std::erase_if(plan.starts, leave_if_foreign);
  std::erase_if(plan.interventions, [&](const auto& each) { return leave_if_foreign(each.first); });
  std::erase_if(plan.preemptors, is_foreign);
}

// For `schedctl -S`. The starts of the last pass before the stop are still sent.
void Loop::count_down_to_stop(Instant now) {
  if (!iterations_until_stop_ || --*iterations_until_stop_ > 0) return;
  auto controls = context_.state().controls;
  controls.stopped = {now, end_of_time};
  if (context_.committer.try_commit({.controls = controls})) iterations_until_stop_.reset();
}

void Loop::note_iteration_time(SteadyClock::duration time) {
  stats_.iteration_time = time;
  publish();
}

// Events and commands.

void Loop::wake(Moment now) {
  for (const auto& session : sessions_) wake(now, session.manager);
}

void Loop::wake(Moment now, std::size_t manager) {
  sessions_.at(manager).poller.timer.wake(now.steady, *context_.config);
}

void Loop::request_refresh() {
  for (auto& session : sessions_) session.poller.timer.request_refresh();
}

void Loop::reconfigure(std::shared_ptr<const Config> config, Moment now) {
  context_.committer.follow_clock(now);
  cluster_.licences.reconfigure(*context_.config, *config);
  context_.config = std::move(config);
  cluster_.reconfigure();
  parts_->accounting.reconfigure();
  parts_->funding.update_report();
  for (auto& session : sessions_) {
    session.dispatcher.withdraw_all();
    session.poller.timer.list_nodes_next();
  }
  show_change(now);
}

StateCommandResult Loop::execute(const StateCommand& command, Moment now) {
  context_.committer.follow_clock(now);
  StateCommandResult result{.view_before = cluster_.view(), .view = cluster_.view()};
  const auto update = evaluate(command, context_.state(), cluster_.view().get(), now.wall);
  try {
    context_.committer.commit(update);
  } catch (const NotSaved&) {
    publish();
    throw;
  }
  if (std::holds_alternative<RecordOnly>(command.action)) return result;
  if (std::holds_alternative<ResetStatistics>(command.action)) {
    stats_.reset(now.wall);
    for (auto& session : sessions_) session.poller.reset_statistics();
    publish();
    return result;
  }

  // The unsent starts that the change may bear on are withdrawn, and the next pass plans them again.
  if (const auto* holds = std::get_if<ChangeHolds>(&command.action)) {
    result.already_started = withdraw_held_starts(*holds);
  } else if (update.controls || update.reservation_records) {
    for (auto& session : sessions_) session.dispatcher.withdraw_all();
  } else {
    std::unordered_set<std::string_view> changed;
    for (const auto& [id, record] : update.jobs) changed.insert(id);
    for (auto& session : sessions_) session.dispatcher.withdraw_starts_of(changed);
  }
  if (const auto* stop = std::get_if<StopScheduling>(&command.action))
    iterations_until_stop_ = stop->after_iterations > 0 ? std::optional{stop->after_iterations} : std::nullopt;
  if (std::holds_alternative<ResumeScheduling>(command.action)) iterations_until_stop_.reset();
  if (std::holds_alternative<CreateReservation>(command.action))
    result.reservation = context_.state().reservation_records.back().key;
  if (cluster_.cluster() && !std::holds_alternative<ChangeHolds>(command.action)) cluster_.update_cluster();
  show_change(now);
  result.view = cluster_.view();
  return result;
}

// Withdraws the starts of held jobs, and all other actions, since a preemptor that is held needs no victims. Returns
// the jobs that the command has held too late.
std::vector<std::string> Loop::withdraw_held_starts(const ChangeHolds& command) {
  const auto& state = context_.state();
  std::unordered_set<std::string> withdrawn;
  for (auto& session : sessions_) {
    session.dispatcher.withdraw([&](const RmCall& call) {
      const auto* start = std::get_if<StartJob>(&call);
      if (start == nullptr) return true;
      const auto& record = state.find(start->job->id, start->job->created);
      return record && record->held() && withdrawn.insert(start->job->id).second;
    });
  }
  std::vector<std::string> too_late;
  for (const auto& job : command.jobs) {
    const auto& record = state.find(job->id, job->created);
    const bool is_sent = record && record->start && !withdrawn.contains(job->id);
    if (!command.change.release && (is_sent || !is_waiting(job->state))) too_late.push_back(job->id);
  }
  return too_late;
}

// The View shows the change at once, and the next poll, which is brought forward, acts on it.
void Loop::show_change(Moment now) {
  for (auto& session : sessions_) session.poller.timer.poll_by(now.steady);
  cluster_.refresh(now.wall);
  publish();
}

void Loop::submit(JobCommand command, JobCommandQueue::OnResult on_result, Moment now) {
  auto& session = sessions_[context_.config->manager_of(command.job->id)];
  if (command.takes_resources()) session.poller.timer.request_refresh_with_nodes();
  if (command.is(JobAction::cancel)) session.dispatcher.withdraw_starts_of({command.job->id});
  session.commands.add(std::move(command), now.steady, std::move(on_result));
  if (!context_.acts()) session.commands.fail_unsent("the scheduler is in TEST mode");
  if (is_standby()) session.commands.fail_unsent("this daemon is a standby");
  if (session.poller.is_failing())
    session.commands.fail_unsent("the resource manager fails: " + session.poller.status().fault);
}

void Loop::abandon_job_commands(std::string_view reason) {
  for (auto& session : sessions_) {
    session.commands.finish({fmt::format("it is not known whether the request took effect, as {}", reason)});
    session.commands.fail_unsent(reason);
  }
}

DryRun Loop::dry_run(Moment now) {
  context_.committer.follow_clock(now);
  return cluster_.dry_run(now.wall);
}

}  // namespace lanai

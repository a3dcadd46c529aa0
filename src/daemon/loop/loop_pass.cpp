// What the Loop does with a read: accounts, petitions, the pass and the View.
#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "config/name_check.hpp"
#include "config/pools.hpp"
#include "config/required_capabilities.hpp"
#include "daemon/loop/loop.hpp"
#include "daemon/loop/rm_requests.hpp"
#include "daemon/loop/run_records.hpp"
#include "explain/reports/unapplied_rules.hpp"
#include "explain/wording/pending_reason.hpp"
#include "explain/wording/phrases.hpp"
#include "sched/accounting/billing.hpp"
#include "sched/accounting/statistics.hpp"
#include "sched/policy/chosen_qos.hpp"
#include "sched/policy/class_choice.hpp"
#include "sched/policy/clock_jump.hpp"
#include "sched/policy/observations.hpp"
#include "sched/policy/renamed_jobs.hpp"
#include "sched/policy/starts.hpp"

namespace lanai {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_denials_kept = 100;

bool waits_for_nodes_to_return(const View& view, JobIndex index) {
  const auto* never = std::get_if<NeverFits>(&view.decision(index).verdict);
  return never != nullptr && never->fits_with_nodes_back;
}

// Whether a pass has newly deferred the job, or given it a batch hold.
bool is_newly_restrained(const JobRecord& record, Instant now) {
  return (record.deferral && record.deferral->since == now) ||
         (record.batch_hold && record.batch_hold->reason && record.batch_hold->since == now);
}

}  // namespace

void Loop::take_reading(RmSession& session, PollResult reading, Moment now) {
  auto& timer = session.timer;
  auto& status = status_of(session);
  timer.succeed(now.steady);
  if (!std::exchange(status.fault, "").empty()) log(session, LogLevel::notice, "the resource manager answers again");
  status.note_read(now.steady - timer.began());
  const bool was_absent = !merger_.has(session.number);
  merger_.take(session.number, std::move(reading.cluster));
  log_warnings(session, std::move(reading.warnings));
  status_.stats.note_read(*merger_.whole(), now.wall);
  // Until Maui's holds are stored, there is no pass and no View. They are on the first manager's jobs.
  if (services_.inherit && (session.number > 0 || !take_over(now))) return;
  if (!follow_jobs(session, now)) {
    session.watched = false;
    return;
  }
  log_cluster_findings();
  const auto before = cluster_;
  assemble();
  status.read_at = timer.began();
  const auto unseen = before && session.watched ? unseen_runs(*before, *cluster_, state_) : std::vector<Job>{};
  account(session, {.logged = reading.ended, .was_absent = was_absent, .unseen = unseen}, now);
  if (session.watched && acts() && hear(session, std::move(reading.rm_requests), now)) return;
  const auto& controls = state_.controls;
  if (session.watched && !timer.only_looking() && !controls.is_stopped(now.wall)) {
    run_pass(session, now);
    count_down(now);
    return;
  }
  if (controls.is_stopped(now.wall))
    timer.poll_by(now.steady + std::min(controls.stopped.end - now.wall, config_->poll_interval));
  observe(now);
}

// Brings the SchedulerState into line with the read, before anything is concluded from the two. Returns whether that is
// stored.
bool Loop::follow_jobs(RmSession& session, Moment now) {
  const auto& cluster = *merger_.whole();
  if (!try_commit(follow_renamed_jobs(cluster, state_))) return false;
  const auto downtime = now.wall - session.last_seen;
  const auto is_its = [&](std::string_view id) { return config_->manager_of(id) == session.number; };
  session.knows_downtime = session.knows_downtime || session.last_seen == Instant{} || downtime < least_downtime ||
                           try_commit(note_downtime(cluster, state_, downtime, now.wall, is_its));
  if (!session.knows_downtime || !try_commit(note_unwatched_starts(cluster, state_, now.wall))) session.watched = false;
  return true;
}

void Loop::log_warnings(RmSession& session, std::vector<std::string> warnings) {
  for (const auto& unmet : unmet_needs(*config_, config_->managers[session.number], status_of(session).capabilities)) {
    if (unmet.severity == Severity::warning) warnings.push_back(to_string(unmet));
  }
  if (const auto& shared = merger_.shared_nodes(); !shared.empty() && session.number > 0) {
    warnings.push_back(
        fmt::format("a node that two resource managers list runs only the earlier one's jobs: {}",
                    some_of({shared.begin(), shared.begin() + std::min<std::ptrdiff_t>(std::ssize(shared), 4)},
                            std::ssize(shared))));
  }
  auto& known = status_of(session).warnings;
  for (const auto& warning : warnings) {
    if (!contains(known, warning)) log(session, LogLevel::warning, warning);
  }
  known = std::move(warnings);
}

// Each is logged when it is first found.
void Loop::log_cluster_findings() {
  const auto& cluster = *merger_.whole();
  std::set<std::string> findings;
  for (const auto& rule : list_managers_rules(cluster, *config_)) {
    if (!rule.accepted) findings.insert("not applied: " + rule.line());
  }
  for (const auto& each : check_class_names(*config_, cluster.queues())) findings.insert(to_string(each));
  for (const auto& each : findings) {
    if (!logged_findings_.contains(each)) services_.log(LogLevel::warning, each);
  }
  logged_findings_ = std::move(findings);
}

bool Loop::take_over(Moment now) {
  if (!try_commit(services_.inherit(*merger_.whole(), state_, now.wall))) return false;
  services_.inherit = nullptr;
  for (auto& session : sessions_) {
    if (session.number > 0) session.timer.poll_by(now.steady);
  }
  return true;
}

void Loop::assemble() {
  cluster_ =
      with_chosen_classes(with_chosen_credentials(merger_.whole(), state_), *written_, clock_.value_or(Moment{}).wall);
  if (auto pool = pool_of(*written_, *cluster_); pool != config_->nodes.licences)
    adopt(with_pool(*written_, std::move(pool)));
}

void Loop::adopt(std::shared_ptr<const Config> config) {
  scheduler_ = Scheduler{config};
  accountant_ = Accountant{*config, Accountant::Purpose::statistics};
  status_.config = config_ = std::move(config);
}

void Loop::account(RmSession& session, AccountingInput hindsight, Moment now) {
  if (!follow_clock(now) || !session.knows_downtime) {
    session.watched = false;
    return;
  }
  hindsight.watched = session.watched;
  hindsight.manager = session.number;
  hindsight.reckoned = reckoned_;
  if (sessions_.size() > 1) hindsight.last_seen = session.last_seen;
  auto usage_update = accountant_.update_usage(*cluster_, state_, now.wall, hindsight);
  auto changes = settle(*cluster_, *config_, state_, now.wall, session.number,
                        [&](const std::string& id) { return usage_update.missing.contains(id); });
  changes.accounts = std::move(usage_update.changes);
  changes.runs = records_of(usage_update, state_);
  changes.runtime_histories = runtime_samples_of(usage_update.ended, state_.runtime_histories);
  count_ended(usage_update.ended, *config_, state_, now.wall, changes);
  if (charges()) {
    Billing billing{*config_, accountant_.inventory(), state_, now.wall, changes};
    for (const auto& ended : usage_update.ended) billing.charge(ended);
  }
  session.watched = try_commit(changes);
  if (!session.watched) return;  // the ends will be found again
  session.last_seen = state_.accounts.until;
  reckoned_ = now.wall;
  for (const auto& ended : usage_update.ended) {
    am_queue_.withdraw_for(ended.id);
    if (!ended.run.counted_until) run_program(feedback(config_->programs, ended));
  }
  if (!usage_update.missing.empty()) session.timer.poll_by(now.steady + absence_that_ends_a_run);
  write_statistics();
  if (charges()) review_funds(session, now);
  describe_bank();
}

void Loop::write_statistics() {
  if (state_.unwritten.empty()) return;
  try {
    services_.record(state_.unwritten);
    commit_or_throw({.lines_written = true});
    status_.statistics_fault.clear();
  } catch (const Error& error) {
    if (std::exchange(status_.statistics_fault, error.what()) == error.what()) return;
    services_.log(LogLevel::warning, fmt::format("{}; its lines are kept until it can be written", error.what()));
  }
}

// What a petition is given must not be given away by a pass before the next read shows it. So a read goes either to one
// petition or to a pass, and they take turns. Returns whether this one has gone to a petition.
bool Loop::hear(RmSession& session, std::vector<RmRequest> rm_requests, Moment now) {
  const bool is_its_turn = !std::exchange(session.owes_pass, false) && session.orders.empty();
  if (rm_requests.empty()) return false;
  if (!is_its_turn) {
    session.timer.poll_by(now.steady + 1s);
    return false;
  }
  observe(now);
  const auto& view = *status_.view;
  const auto first = std::ranges::find_if(rm_requests, [&](const RmRequest& each) {
    return each.kind != RmRequest::Kind::resume || may_resume(each.job.id, view, state_);
  });
  if (first == rm_requests.end()) return false;
  const auto rm_request = std::make_shared<const RmRequest>(std::move(*first));
  const auto job = view.cluster().find_job(rm_request->job.id);
  if (rm_request->kind == RmRequest::Kind::reserve) {
    rule_on(session, rm_request, now);
  } else if (!job) {
    session.answer = {rm_request, {"the scheduler cannot locate the job"}};
  } else if (rm_request->kind == RmRequest::Kind::resume) {
    session.orders.push_back({view.cluster().jobs()[*job],
                              JobAction::resume,
                              {.user = "qsig"},
                              session.timer.began(),
                              [](const JobCommandResult&) {}});
  } else {
    session.orders.push_back({view.cluster().jobs()[*job],
                              ManualStart{.ignores_policies = true},
                              {.user = "qrun"},
                              session.timer.began(),
                              [&session, rm_request](JobCommandResult result) {
                                session.answer = {rm_request, {std::move(result.error)}};
                              }});
  }
  session.timer.poll_by(now.steady);
  return session.owes_pass = true;
}

// The resource manager passes on no reason for a denial, so Lanai keeps it.
void Loop::rule_on(RmSession& session, std::shared_ptr<const RmRequest> rm_request, Moment now) {
  const auto& wanted = rm_request->job;
  auto reply = rule_on_reservation(wanted, *status_.view);
  const auto outcome = reply.denial.empty() ? "confirmed on " + nodes_of(reply.allocation) : "denied: " + reply.denial;
  const std::string id{wanted.short_id()};
  try_commit({.audit_records = {{now.wall, wanted.credentials.user.str(), "",
                                 fmt::format("asked for reservation {}, which is {}", id, outcome)}}});
  if (!reply.denial.empty()) {
    auto denied = *status_.denied;
    if (denied.size() == most_denials_kept) denied.erase(denied.begin());
    denied.push_back({id, wanted.credentials.user, now.wall, reply.denial});
    status_.denied = std::make_shared<const std::vector<DeniedReservation>>(std::move(denied));
  }
  session.answer = {std::move(rm_request), std::move(reply)};
}

void Loop::run_pass(RmSession& session, Moment now) {
  auto plan = scheduler_.schedule(*cluster_, state_, now.wall);
  ++status_.stats.iterations;
  auto changes = plan.changes;
  if (charges()) await_funds(plan, now);
  if (acts()) {
    leave_to_others(session, plan, now);
    queue_actions(session, plan, changes);
  }
  session.unsent_expire.reset();
  const bool stored = try_commit(changes);
  if (!stored) session.unsent.clear();
  withdraw_starts_to_be_cancelled(session);
  plan_next_poll(session, plan, now);
  log(session, LogLevel::pass,
      fmt::format("pass: {}, {} waiting, {} to start", counted(std::ssize(plan.decisions), "job"), plan.queue.size(),
                  plan.starts.size()));
  const auto tag = config_->managers[session.number].tag;
  show(std::move(plan), stored ? View::Effect::made : View::Effect::put_off);
  if (!stored) return;
  log_restraints(*status_.view);
  if (acts()) session.commenter.review(status_.view, tag, status_of(session).capabilities);
}

// The pass is for the whole cluster, but only a manager that has just been read is asked to act. The others are read
// next.
void Loop::leave_to_others(const RmSession& session, Plan& plan, Moment now) {
  if (sessions_.size() == 1) return;
  const auto is_foreign = [&](JobIndex job) { return &session_of(cluster_->job(job)) != &session; };
  const auto is_left = [&](JobIndex job) {
    if (is_foreign(job)) session_of(cluster_->job(job)).timer.poll_by(now.steady);
    return is_foreign(job);
  };
  for (const auto job : plan.starts) {
    if (is_foreign(job)) std::get<Starts>(plan.decisions[job].verdict).awaits = Starts::Awaits::manager;
  }
  std::erase_if(plan.starts, is_left);
  std::erase_if(plan.interventions, [&](const auto& each) { return is_left(each.first); });
  std::erase_if(plan.preemptors, is_foreign);
}

// A node launches its jobs one after another, so the starts go round the nodes, and all of them work at once.
void Loop::queue_actions(RmSession& session, const Plan& plan, StateUpdate& changes) {
  std::ranges::move(record_actions(*cluster_, *config_, plan).jobs, std::back_inserter(changes.jobs));
  std::unordered_map<Name, std::size_t> launches;
  std::multimap<std::size_t, StartJob> by_round;
  for (const auto index : plan.starts) {
    const auto& allocation = std::get<Starts>(plan.decisions[index].verdict).allocation;
    by_round.emplace(launches[allocation.front().node]++, StartJob{cluster_->jobs()[index], allocation});
  }
  for (auto& [round, start] : by_round) session.unsent.emplace_back(std::move(start));
  for (const auto& [index, intervention] : plan.interventions) {
    const auto& record = plan.decisions[index].record;
    session.unsent.emplace_back(
        act_on(cluster_->jobs()[index], intervention, record ? record->intervention : std::nullopt));
  }
}

// A start is looked for after a second, and then less and less often while it stays unconfirmed.
void Loop::plan_next_poll(RmSession& session, const Plan& plan, Moment now) {
  const auto poll_in = [&](Seconds delay) {
    session.timer.poll_by(now.steady + std::clamp(delay, 1s, config_->poll_interval));
  };
  for (const auto& change : {plan.next_change, plan.next_period}) {
    if (change) poll_in(*change - now.wall);
  }
  if (!session.unsent.empty()) poll_in(1s);
  for (JobIndex job = 0; job < plan.decisions.size(); ++job) {
    const auto& decision = plan.decisions[job];
    if (!decision.record || (sessions_.size() > 1 && &session_of(cluster_->job(job)) != &session)) continue;
    if (const auto& start = decision.record->start; start && !start->confirmed) poll_in(now.wall - start->at);
    if (const auto& last = decision.record->intervention; last && last->is_pending())
      poll_in((now.wall - last->at) / 4);
  }
}

// A pass over the last read that starts nothing and stores nothing.
void Loop::refresh_view(Moment now) {
  if (cluster_) show_unacted(scheduler_.schedule(*cluster_, state_, now.wall), now);
}

// The same for a new read, of which the observations are stored.
void Loop::observe(Moment now) {
  auto plan = scheduler_.schedule(*cluster_, state_, now.wall);
  try_commit(observations_of(plan, state_));
  show_unacted(std::move(plan), now);
}

void Loop::show_unacted(Plan plan, Moment now) {
  show(std::move(plan), state_.controls.is_stopped(now.wall) ? View::Effect::stopped : View::Effect::put_off);
}

DryRun Loop::rehearse(Moment now) {
  follow_clock(now);
  return {std::make_shared<const View>(cluster_, config_, scheduler_.schedule(*cluster_, state_, now.wall)), state_};
}

void Loop::show(Plan plan, View::Effect effect) {
  status_.view = std::make_shared<const View>(
      cluster_, config_, std::move(plan), acts() || effect == View::Effect::stopped ? effect : View::Effect::supposed,
      status_.view.get());
}

// A server that has restarted has all its nodes down for a while. The jobs that this defers are reported together.
void Loop::log_restraints(const View& view) const {
  const auto report = [&](JobIndex index) {
    const auto text = brief(view, index);
    services_.log(LogLevel::notice, fmt::format("job {}: {}", view.job(index).id, text));
    run_program(notification(config_->programs, view.record(index).batch_hold ? "JOBHOLD" : "JOBDEFER",
                             fmt::format("job '{}': {}", view.job(index).short_id(), text)));
  };
  std::vector<JobIndex> without_nodes;
  for (const auto& [id, record] : view.plan().changes.jobs) {
    const auto index =
        record && is_newly_restrained(*record, view.plan().now) ? view.cluster().find_job(id) : std::nullopt;
    if (!index) continue;
    record->deferral&& waits_for_nodes_to_return(view, *index) ? without_nodes.push_back(*index) : report(*index);
  }
  if (without_nodes.size() == 1) report(without_nodes.front());
  if (without_nodes.size() <= 1) return;
  const auto text =
      fmt::format("job '{}' and {} are deferred until nodes that are down or offline return",
                  view.job(without_nodes.front()).short_id(), counted(std::ssize(without_nodes) - 1, "other job"));
  services_.log(LogLevel::notice, text);
  run_program(notification(config_->programs, "JOBDEFER", text));
}

}  // namespace lanai

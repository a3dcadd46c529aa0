// What the Loop does with a read: accounts, petitions, the pass and the View.
#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "config/name_check.hpp"
#include "config/needs.hpp"
#include "config/pools.hpp"
#include "explain/brief.hpp"
#include "explain/phrases.hpp"
#include "explain/unapplied_rules.hpp"
#include "loop/loop.hpp"
#include "loop/petitions.hpp"
#include "loop/run_records.hpp"
#include "policy/billing.hpp"
#include "policy/chosen_qos.hpp"
#include "policy/class_choice.hpp"
#include "policy/clock_jump.hpp"
#include "policy/observations.hpp"
#include "policy/renamed_jobs.hpp"
#include "policy/starts.hpp"
#include "policy/statistics.hpp"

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

void Loop::take_reading(Channel& channel, Reading reading, Moment now) {
  auto& timer = channel.timer;
  auto& status = status_of(channel);
  timer.succeed(now.steady);
  if (!std::exchange(status.fault, "").empty()) log(channel, LogLevel::notice, "the resource manager answers again");
  status.note_read(now.steady - timer.began());
  const bool was_absent = !federation_.has(channel.number);
  federation_.take(channel.number, std::move(reading.cluster));
  log_warnings(channel, std::move(reading.warnings));
  status_.vitals.note_read(*federation_.whole(), now.wall);
  // Until Maui's holds are stored, there is no pass and no View. They are on the first manager's jobs.
  if (services_.inherit && (channel.number > 0 || !take_over(now))) return;
  if (!follow_jobs(channel, now)) {
    channel.watched = false;
    return;
  }
  log_cluster_findings();
  const auto before = cluster_;
  assemble();
  status.read_at = timer.began();
  const auto unseen = before && channel.watched ? unseen_runs(*before, *cluster_, ledger_) : std::vector<Job>{};
  account(channel, {.logged = reading.ended, .was_absent = was_absent, .unseen = unseen}, now);
  if (channel.watched && acts() && hear(channel, std::move(reading.petitions), now)) return;
  const auto& controls = ledger_.controls;
  if (channel.watched && !timer.only_looking() && !controls.is_stopped(now.wall)) {
    run_pass(channel, now);
    count_down(now);
    return;
  }
  if (controls.is_stopped(now.wall))
    timer.poll_by(now.steady + std::min(controls.stopped.end - now.wall, config_->poll_interval));
  observe(now);
}

// Brings the Ledger into line with the read, before anything is concluded from the two. Returns whether that is stored.
bool Loop::follow_jobs(Channel& channel, Moment now) {
  const auto& cluster = *federation_.whole();
  if (!try_commit(follow_renamed_jobs(cluster, ledger_))) return false;
  const auto downtime = now.wall - channel.last_seen;
  const auto is_its = [&](std::string_view id) { return config_->manager_of(id) == channel.number; };
  channel.knows_downtime = channel.knows_downtime || channel.last_seen == Instant{} || downtime < least_downtime ||
                           try_commit(note_downtime(cluster, ledger_, downtime, now.wall, is_its));
  if (!channel.knows_downtime || !try_commit(note_unwatched_starts(cluster, ledger_, now.wall)))
    channel.watched = false;
  return true;
}

void Loop::log_warnings(Channel& channel, std::vector<std::string> warnings) {
  for (const auto& unmet : unmet_needs(*config_, config_->managers[channel.number], status_of(channel).abilities)) {
    if (unmet.severity == Severity::warning) warnings.push_back(to_string(unmet));
  }
  if (const auto& shared = federation_.shared_nodes(); !shared.empty() && channel.number > 0) {
    warnings.push_back(
        fmt::format("a node that two resource managers list runs only the earlier one's jobs: {}",
                    some_of({shared.begin(), shared.begin() + std::min<std::ptrdiff_t>(std::ssize(shared), 4)},
                            std::ssize(shared))));
  }
  auto& known = status_of(channel).warnings;
  for (const auto& warning : warnings) {
    if (!contains(known, warning)) log(channel, LogLevel::warning, warning);
  }
  known = std::move(warnings);
}

// Each is logged when it is first found.
void Loop::log_cluster_findings() {
  const auto& cluster = *federation_.whole();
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
  if (!try_commit(services_.inherit(*federation_.whole(), ledger_, now.wall))) return false;
  services_.inherit = nullptr;
  for (auto& channel : channels_) {
    if (channel.number > 0) channel.timer.poll_by(now.steady);
  }
  return true;
}

void Loop::assemble() {
  cluster_ = with_chosen_classes(with_chosen_credentials(federation_.whole(), ledger_), *written_,
                                 clock_.value_or(Moment{}).wall);
  if (auto pool = pool_of(*written_, *cluster_); pool != config_->nodes.licences)
    adopt(with_pool(*written_, std::move(pool)));
}

void Loop::adopt(std::shared_ptr<const Config> config) {
  scheduler_ = Scheduler{config};
  accountant_ = Accountant{*config, Accountant::Purpose::statistics};
  status_.config = config_ = std::move(config);
}

void Loop::account(Channel& channel, Hindsight hindsight, Moment now) {
  if (!follow_clock(now) || !channel.knows_downtime) {
    channel.watched = false;
    return;
  }
  hindsight.watched = channel.watched;
  hindsight.manager = channel.number;
  hindsight.reckoned = reckoned_;
  if (channels_.size() > 1) hindsight.last_seen = channel.last_seen;
  auto reckoning = accountant_.reckon(*cluster_, ledger_, now.wall, hindsight);
  auto changes = settle(*cluster_, *config_, ledger_, now.wall, channel.number,
                        [&](const std::string& id) { return reckoning.missing.contains(id); });
  changes.accounts = std::move(reckoning.changes);
  changes.runs = records_of(reckoning, ledger_);
  changes.habits = lessons_of(reckoning.ended, ledger_.habits);
  count_ended(reckoning.ended, *config_, ledger_, now.wall, changes);
  if (charges()) {
    Billing billing{*config_, accountant_.inventory(), ledger_, now.wall, changes};
    for (const auto& ended : reckoning.ended) billing.charge(ended);
  }
  channel.watched = try_commit(changes);
  if (!channel.watched) return;  // the ends will be found again
  channel.last_seen = ledger_.accounts.until;
  reckoned_ = now.wall;
  for (const auto& ended : reckoning.ended) {
    teller_.withdraw_for(ended.id);
    if (!ended.run.counted_until) run_program(feedback(config_->programs, ended));
  }
  if (!reckoning.missing.empty()) channel.timer.poll_by(now.steady + absence_that_ends_a_run);
  write_statistics();
  if (charges()) review_funds(channel, now);
  describe_bank();
}

void Loop::write_statistics() {
  if (ledger_.unwritten.empty()) return;
  try {
    services_.record(ledger_.unwritten);
    commit_or_throw({.lines_written = true});
    status_.statistics_fault.clear();
  } catch (const Error& error) {
    if (std::exchange(status_.statistics_fault, error.what()) == error.what()) return;
    services_.log(LogLevel::warning, fmt::format("{}; its lines are kept until it can be written", error.what()));
  }
}

// What a petition is given must not be given away by a pass before the next read shows it. So a read goes either to one
// petition or to a pass, and they take turns. Returns whether this one has gone to a petition.
bool Loop::hear(Channel& channel, std::vector<Petition> petitions, Moment now) {
  const bool is_its_turn = !std::exchange(channel.owes_pass, false) && channel.orders.empty();
  if (petitions.empty()) return false;
  if (!is_its_turn) {
    channel.timer.poll_by(now.steady + 1s);
    return false;
  }
  observe(now);
  const auto& view = *status_.view;
  const auto first = std::ranges::find_if(petitions, [&](const Petition& each) {
    return each.kind != Petition::Kind::resume || may_resume(each.job.id, view, ledger_);
  });
  if (first == petitions.end()) return false;
  const auto petition = std::make_shared<const Petition>(std::move(*first));
  const auto job = view.cluster().find_job(petition->job.id);
  if (petition->kind == Petition::Kind::reserve) {
    rule_on(channel, petition, now);
  } else if (!job) {
    channel.answer = {petition, {"the scheduler cannot locate the job"}};
  } else if (petition->kind == Petition::Kind::resume) {
    channel.orders.push_back(
        {view.cluster().jobs()[*job], Act::resume, {.user = "qsig"}, channel.timer.began(), [](const OrderResult&) {}});
  } else {
    channel.orders.push_back(
        {view.cluster().jobs()[*job],
         StartWish{.ignores_policies = true},
         {.user = "qrun"},
         channel.timer.began(),
         [&channel, petition](OrderResult result) { channel.answer = {petition, {std::move(result.error)}}; }});
  }
  channel.timer.poll_by(now.steady);
  return channel.owes_pass = true;
}

// The resource manager passes on no reason for a denial, so Lanai keeps it.
void Loop::rule_on(Channel& channel, std::shared_ptr<const Petition> petition, Moment now) {
  const auto& wanted = petition->job;
  auto ruling = rule_on_reservation(wanted, *status_.view);
  const auto outcome =
      ruling.denial.empty() ? "confirmed on " + nodes_of(ruling.allocation) : "denied: " + ruling.denial;
  const std::string id{wanted.short_id()};
  try_commit({.deeds = {{now.wall, wanted.credentials.user.str(), "",
                         fmt::format("asked for reservation {}, which is {}", id, outcome)}}});
  if (!ruling.denial.empty()) {
    auto denied = *status_.denied;
    if (denied.size() == most_denials_kept) denied.erase(denied.begin());
    denied.push_back({id, wanted.credentials.user, now.wall, ruling.denial});
    status_.denied = std::make_shared<const std::vector<DeniedReservation>>(std::move(denied));
  }
  channel.answer = {std::move(petition), std::move(ruling)};
}

void Loop::run_pass(Channel& channel, Moment now) {
  auto plan = scheduler_.schedule(*cluster_, ledger_, now.wall);
  ++status_.vitals.iterations;
  auto changes = plan.changes;
  if (charges()) await_funds(plan, now);
  if (acts()) {
    leave_to_others(channel, plan, now);
    queue_actions(channel, plan, changes);
  }
  channel.unsent_expire.reset();
  const bool stored = try_commit(changes);
  if (!stored) channel.unsent.clear();
  withdraw_starts_to_be_cancelled(channel);
  plan_next_poll(channel, plan, now);
  log(channel, LogLevel::pass,
      fmt::format("pass: {}, {} waiting, {} to start", counted(std::ssize(plan.decisions), "job"), plan.queue.size(),
                  plan.starts.size()));
  const auto tag = config_->managers[channel.number].tag;
  show(std::move(plan), stored ? View::Effect::made : View::Effect::put_off);
  if (!stored) return;
  log_restraints(*status_.view);
  if (acts()) channel.commenter.review(status_.view, tag, status_of(channel).abilities);
}

// The pass is for the whole cluster, but only a manager that has just been read is asked to act. The others are read
// next.
void Loop::leave_to_others(const Channel& channel, Plan& plan, Moment now) {
  if (channels_.size() == 1) return;
  const auto is_foreign = [&](JobIndex job) { return &channel_of(cluster_->job(job)) != &channel; };
  const auto is_left = [&](JobIndex job) {
    if (is_foreign(job)) channel_of(cluster_->job(job)).timer.poll_by(now.steady);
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
void Loop::queue_actions(Channel& channel, const Plan& plan, LedgerChanges& changes) {
  std::ranges::move(record_actions(*cluster_, *config_, plan).jobs, std::back_inserter(changes.jobs));
  std::unordered_map<Name, std::size_t> launches;
  std::multimap<std::size_t, StartJob> by_round;
  for (const auto index : plan.starts) {
    const auto& allocation = std::get<Starts>(plan.decisions[index].verdict).allocation;
    by_round.emplace(launches[allocation.front().node]++, StartJob{cluster_->jobs()[index], allocation});
  }
  for (auto& [round, start] : by_round) channel.unsent.emplace_back(std::move(start));
  for (const auto& [index, intervention] : plan.interventions) {
    const auto& record = plan.decisions[index].record;
    channel.unsent.emplace_back(
        act_on(cluster_->jobs()[index], intervention, record ? record->intervention : std::nullopt));
  }
}

// A start is looked for after a second, and then less and less often while it stays unconfirmed.
void Loop::plan_next_poll(Channel& channel, const Plan& plan, Moment now) {
  const auto poll_in = [&](Seconds delay) {
    channel.timer.poll_by(now.steady + std::clamp(delay, 1s, config_->poll_interval));
  };
  for (const auto& change : {plan.next_change, plan.next_period}) {
    if (change) poll_in(*change - now.wall);
  }
  if (!channel.unsent.empty()) poll_in(1s);
  for (JobIndex job = 0; job < plan.decisions.size(); ++job) {
    const auto& decision = plan.decisions[job];
    if (!decision.record || (channels_.size() > 1 && &channel_of(cluster_->job(job)) != &channel)) continue;
    if (const auto& start = decision.record->start; start && !start->confirmed) poll_in(now.wall - start->at);
    if (const auto& last = decision.record->intervention; last && last->is_pending())
      poll_in((now.wall - last->at) / 4);
  }
}

// A pass over the last read that starts nothing and stores nothing.
void Loop::refresh_view(Moment now) {
  if (cluster_) show_unacted(scheduler_.schedule(*cluster_, ledger_, now.wall), now);
}

// The same for a new read, of which the observations are stored.
void Loop::observe(Moment now) {
  auto plan = scheduler_.schedule(*cluster_, ledger_, now.wall);
  try_commit(observations_of(plan, ledger_));
  show_unacted(std::move(plan), now);
}

void Loop::show_unacted(Plan plan, Moment now) {
  show(std::move(plan), ledger_.controls.is_stopped(now.wall) ? View::Effect::stopped : View::Effect::put_off);
}

Rehearsal Loop::rehearse(Moment now) {
  follow_clock(now);
  return {std::make_shared<const View>(cluster_, config_, scheduler_.schedule(*cluster_, ledger_, now.wall)), ledger_};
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

// The Loop's side of the commands that change something.
#include <unordered_set>
#include <utility>

#include "daemon/loop/loop.hpp"
#include "sched/accounting/statistics.hpp"

namespace lanai {

void Loop::commit_or_throw(const StateUpdate& changes) {
  if (try_commit(changes)) return;
  services_.publish(status_);
  throw NotSaved{"the change could not be saved, and is not made: {}", status_.store_fault};
}

// The View has it at once, and the next poll acts on it.
void Loop::show_change(Moment now) {
  poll_all_by(now.steady);
  refresh_view(now);
  services_.publish(status_);
}

std::shared_ptr<const View> Loop::amend(const Amendment& amendment, Moment now) {
  follow_clock(now);
  const auto changes = amendment(state_, *status_.view);
  commit_or_throw(changes);
  assemble();
  std::unordered_set<std::string_view> changed;
  for (const auto& [id, record] : changes.jobs) changed.insert(id);
  changes.reservation_records ? withdraw_all() : withdraw_starts_of(changed);
  show_change(now);
  return status_.view;
}

void Loop::reconfigure(std::shared_ptr<const Config> config, Moment now) {
  follow_clock(now);
  written_ = config;
  adopt(std::move(config));
  if (cluster_) assemble();
  describe_bank();
  withdraw_all();
  for (auto& session : sessions_) session.timer.read_nodes_next();
  show_change(now);
}

std::vector<std::string> Loop::change_holds(const HoldChange& change, std::span<const Job* const> jobs,
                                            AuditRecord audit_record, Moment now) {
  follow_clock(now);
  auto changes = lanai::change_holds(change, jobs, state_, now.wall, [&](const Job& job) {
    const auto* decision = last_decision(job.id);
    return decision != nullptr ? decision->record.get() : nullptr;
  });
  changes.audit_records.push_back(std::move(audit_record));
  commit_or_throw(changes);
  std::unordered_set<std::string> unsent;
  // A preemptor that is held has no more need of its victims.
  withdraw([&](const RmCall& call) {
    const auto* start = std::get_if<StartJob>(&call);
    if (start == nullptr) return true;
    const auto& record = state_.find(start->job->id, start->job->created);
    return record && record->held() && unsent.insert(start->job->id).second;
  });
  std::vector<std::string> too_late;
  for (const auto* job : jobs) {
    const auto& record = state_.find(job->id, job->created);
    const bool sent = record && record->start && !unsent.contains(job->id);
    if (!change.release && (sent || !is_waiting(job->state))) too_late.push_back(job->id);
  }
  show_change(now);
  return too_late;
}

void Loop::note(const AuditRecord& audit_record) { commit_or_throw({.audit_records = {audit_record}}); }

void Loop::place(JobCommand order) {
  auto& session = session_of(*order.job);
  if (order.takes_room()) session.timer.look_at_nodes_too();
  if (order.is_cancellation()) withdraw_starts_of({order.job->id});
  session.orders.push_back(std::move(order));
  if (!acts()) session.refuse_orders("the scheduler is in TEST mode");
  if (fails(session)) session.refuse_orders("the resource manager fails: " + status_of(session).fault);
}

void Loop::withdraw_starts_of(const std::unordered_set<std::string_view>& ids) {
  withdraw([&](const RmCall& call) {
    const auto* start = std::get_if<StartJob>(&call);
    return start != nullptr && (ids.contains(start->job->id) || ids.contains(array_id_of(start->job->id)));
  });
}

// The pass does not know of orders.
void Loop::withdraw_starts_to_be_cancelled(const RmSession& session) {
  std::unordered_set<std::string_view> ids;
  for (const auto& order : session.orders) {
    if (order.is_cancellation()) ids.insert(order.job->id);
  }
  withdraw_starts_of(ids);
}

void Loop::abandon_orders(std::string_view why) {
  for (auto& session : sessions_) {
    session.finish_order({fmt::format("it is not known whether the request took effect, as {}", why)});
    session.refuse_orders(why);
  }
}

bool Loop::has_order_ready(const RmSession& session) const {
  if (session.orders.empty()) return false;
  const auto& order = session.orders.front();
  return !order.takes_room() || status_.managers[session.number].read_at >= order.given;
}

std::optional<RmCall> Loop::choose_order(RmSession& session, Moment now) {
  const bool read_is_overdue = now.steady >= std::max(session.timer.due(), session.timer.rested() + Seconds{1});
  while (!read_is_overdue && has_order_ready(session)) {
    const auto& order = session.order_sent.emplace(std::move(session.orders.front()));
    session.orders.pop_front();
    try {
      if (now.steady > order.given + order_lifetime) {
        session.finish_order(
            {.error = "nothing was sent, as the resource manager is too busy; try again", .has_expired = true});
        continue;
      }
      if (order.takes_room()) refresh_view(now);
      auto [call, changes] = prepare(order, *status_.view, state_, now.wall);
      commit_or_throw(changes);
      session.timer.poll_by(now.steady);
      return std::move(call);
    } catch (const Error& error) {
      session.finish_order({error.what()});
    }
  }
  return std::nullopt;
}

void Loop::set_controls(const Controls& controls, const AuditRecord& audit_record, Moment now) {
  follow_clock(now);
  commit_or_throw({.controls = controls, .audit_records = {audit_record}});
  passes_to_stop_.reset();
  withdraw_all();
  show_change(now);
}

void Loop::stop_after(std::int64_t passes, const AuditRecord& audit_record, Moment now) {
  auto controls = state_.controls;
  controls.stopped = passes > 0 ? Window{} : Window{now.wall, end_of_time};
  controls.stopped_by = Name{audit_record.user};
  set_controls(controls, audit_record, now);
  if (passes > 0) passes_to_stop_ = passes;
}

// The starts of the last pass are still sent.
void Loop::count_down(Moment now) {
  if (!passes_to_stop_ || --*passes_to_stop_ > 0) return;
  auto controls = state_.controls;
  controls.stopped = {now.wall, end_of_time};
  if (try_commit({.controls = controls})) passes_to_stop_.reset();
}

void Loop::resume_after(Seconds delay, const AuditRecord& audit_record, Moment now) {
  auto controls = state_.controls;
  controls.stopped =
      controls.is_stopped(now.wall) && delay > Seconds{0} ? Window{controls.stopped.start, now.wall + delay} : Window{};
  set_controls(controls, audit_record, now);
}

void Loop::reset_statistics(const AuditRecord& audit_record, Moment now) {
  auto changes = reset_tallies(state_, now.wall);
  changes.audit_records.push_back(audit_record);
  commit_or_throw(changes);
  status_.stats.reset(now.wall);
  for (auto& manager : status_.managers) manager.reads = {};
  services_.publish(status_);
}

void Loop::note_effort(SteadyClock::duration effort) {
  status_.stats.effort = effort;
  services_.publish(status_);
}

}  // namespace lanai

#include "daemon/loop/state_command.hpp"

#include "base/contains.hpp"
#include "base/text.hpp"
#include "daemon/loop/cluster_view.hpp"
#include "explain/wording/phrases.hpp"
#include "sched/accounting/statistics.hpp"
#include "sched/policy/chosen_qos.hpp"
#include "sched/policy/grants.hpp"
#include "storage/backup/backup.hpp"

namespace lanai {
namespace {

std::vector<const Job*> pointers_to(const Snapshot::Jobs& jobs) {
  std::vector<const Job*> pointers;
  pointers.reserve(jobs.size());
  for (const auto& job : jobs) pointers.push_back(job.get());
  return pointers;
}

std::string ids_of(const Snapshot::Jobs& jobs) {
  std::vector<std::string> ids;
  ids.reserve(jobs.size());
  for (const auto& job : jobs) ids.push_back(printable(job->id));
  return join(ids, " ");
}

// Has the update's audit record add an event to the history of each job that the update changes.
StateUpdate with_job_event(StateUpdate update, std::string kind, std::string detail) {
  auto& record = update.audit_records.back();
  for (const auto& [id, job_record] : update.jobs) record.jobs.append(id).append("\n");
  record.job_event = std::move(kind);
  record.job_detail = std::move(detail);
  return update;
}

// Has one call operator for each kind of command.
class Evaluator {
 public:
  Evaluator(const Issuer& issuer, const SchedulerState& state, const View* view, Instant now)
      : issuer_{issuer}, state_{state}, view_{view}, now_{now} {}

  StateUpdate operator()(const ChangeHolds& command) const {
    const auto& change = command.change;
    std::vector<std::string> kinds;
    if (change.kinds.user) kinds.emplace_back("user");
    if (change.kinds.system) kinds.emplace_back("system");
    if (change.kinds.batch) kinds.emplace_back("batch");
    if (change.kinds.deferral && change.release) kinds.emplace_back("defer");
    const auto record_in_view = [&](const Job& job) {
      const auto decision = find_decision(view_, job.id);
      return decision ? decision->record.get() : nullptr;
    };
    auto update = audited(change_holds(change, pointers_to(command.jobs), state_, now_, record_in_view),
                          fmt::format("{} holds ({}) on: {}", change.release ? "released" : "set", join(kinds, ", "),
                                      ids_of(command.jobs)));
    return with_job_event(std::move(update), change.release ? "released" : "held",
                          change.release && change.kinds == all_holds
                              ? "(all holds)"
                              : fmt::format("({} hold{})", join_as_list(kinds), kinds.size() > 1 ? "s" : ""));
  }

  StateUpdate operator()(const SetPriority& command) const {
    const auto [value, is_relative] = command.priority;
    const auto setting = fmt::format("the {} priority {}", is_relative ? "relative" : "system", value);
    return with_job_event(audited(set_system_priority(command.priority, pointers_to(command.jobs), state_),
                                  fmt::format("set {} on: {}", setting, ids_of(command.jobs))),
                          "altered", "to " + (value != 0 ? setting : "its own priority"));
  }

  StateUpdate operator()(const SetQos& command) const {
    const ChosenQos choice{Name::if_known(command.qos), command.by_administrator};
    if (!view().config().known_qos.contains(choice.qos))
      throw Error{"invalid QOS specified: there is none named '{}'", command.qos};
    for (const auto& job : command.jobs) {
      const auto index = view().cluster().find_job(job->id);
      if (index && !command.by_administrator) require_owner_may_choose(choice.qos, *index);
    }
    return with_job_event(audited(choose_qos(choice, pointers_to(command.jobs), state_),
                                  fmt::format("set the QOS {} on: {}", command.qos, ids_of(command.jobs))),
                          "altered", "to the QOS " + command.qos);
  }

  StateUpdate operator()(const CreateReservation& command) const {
    auto records =
        create_reservation(command.spec, view().cluster(), view().config(), view().plan(), state_.reservation_records);
    auto what = "made reservation " + records.back().key;
    return audited({.reservation_records = std::move(records)}, std::move(what));
  }

  StateUpdate operator()(const ReleaseReservations& command) const {
    auto records = state_.reservation_records;
    StateUpdate update;
    for (const auto& id : command.ids) {
      const auto& found = find_reservation(*view().plan().reservations, id);
      const bool is_own = !found.standing && found.rules.owner && found.rules.owner->name.view() == issuer_.user;
      if (!is_own && !command.by_administrator) throw NotAuthorized{"reservation {} is not {}'s", id, issuer_.user};
      records = release_reservation(found, std::move(records));
      update = audited(std::move(update), "released reservation " + found.id);
    }
    update.reservation_records = std::move(records);
    return update;
  }

  StateUpdate operator()(const StopScheduling& command) const {
    const bool is_at_once = command.after_iterations <= 0;
    auto controls = state_.controls;
    controls.stopped = is_at_once ? Window{now_, end_of_time} : Window{};
    controls.stopped_by = Name{issuer_.user};
    return audited({.controls = controls},
                   is_at_once ? "stopped scheduling"
                              : "had scheduling stop after " + counted(command.after_iterations, "iteration"));
  }

  StateUpdate operator()(const ResumeScheduling& command) const {
    auto controls = state_.controls;
    const bool waits = controls.is_stopped(now_) && command.delay > Seconds{0};
    controls.stopped = waits ? Window{controls.stopped.start, now_ + command.delay} : Window{};
    return audited({.controls = controls},
                   "had scheduling resume " + (waits ? "in " + format_duration(command.delay) : "immediately"));
  }

  StateUpdate operator()(const ResetStatistics& /*command*/) const {
    return audited(clear_statistics(state_, now_), "reset the statistics");
  }

  StateUpdate operator()(const RestoreBackup& command) const {
    return audited(history::restore_update(state_, *command.saved), "restored a backup");
  }

  StateUpdate operator()(const RecordOnly& command) const { return audited({}, command.what); }

 private:
  [[nodiscard]] StateUpdate audited(StateUpdate update, std::string what) const {
    update.audit_records.push_back({now_, issuer_.user, issuer_.host, std::move(what)});
    return update;
  }

  [[nodiscard]] const View& view() const {
    if (view_ == nullptr) throw Error{"the scheduler has not yet been able to read the resource manager"};
    return *view_;
  }

  // An owner may not change the QOS of a job that has started: the job may owe its start to a QOS that lets others
  // preempt it.
  void require_owner_may_choose(Name qos, JobIndex index) const {
    const auto& job = view().job(index);
    if (!is_waiting(job.state) || state_.draft(job.id, job.created).start)
      throw NotAuthorized{"request not authorized: job {} has started, so only an administrator can change its QOS",
                          job.short_id()};
    auto credentials = view().granted(index);
    credentials.qos = qos;
    auto allowed = allowed_qos(view().config(), credentials).names;
    if (!contains(allowed, default_name)) allowed.insert(allowed.begin(), default_name);
    if (contains(allowed, qos)) return;
    throw NotAuthorized{"job {} does not have access to QOS {} (QOSList: {})", job.short_id(), qos.view(),
                        join(texts_of(allowed), ":")};
  }

  const Issuer& issuer_;
  const SchedulerState& state_;
  const View* view_;
  Instant now_;
};

}  // namespace

StateUpdate evaluate(const StateCommand& command, const SchedulerState& state, const View* view, Instant now) {
  return std::visit(Evaluator{command.issuer, state, view, now}, command.action);
}

}  // namespace lanai

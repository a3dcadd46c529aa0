#include "daemon/loop/status_publisher.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "config/name_check.hpp"
#include "sched/policy/starts.hpp"

namespace lanai {
namespace {

std::string scheduling_is_off(const ManagerInfo& manager) {
  return fmt::format("no job is started, as {}'s server has scheduling = false", manager.dialect.product);
}

std::string standby_notice(const GroupStatus& group, Seconds age) {
  if (!group.etcd_fault.empty())
    return fmt::format("this daemon starts and changes nothing, and its holds and reservations are {} old: {}",
                       counted(age.count(), "second"), group.etcd_fault);
  return group.other_leader ? "this answer is from a standby; the leader is " + printable(group.other_leader->address)
                            : "this answer is from a standby; no job is started until a daemon has taken over";
}

}  // namespace

Seconds Status::age_of_state(Seconds uptime, SteadyTime now) const {
  if (!group || group->etcd_fault.empty()) return {};
  return group->read_at ? std::chrono::floor<Seconds>(now - *group->read_at) : uptime;
}

std::vector<std::string> Status::problems(SteadyTime now) const {
  std::vector<std::string> found;
  for (const auto& manager : managers) {
    if (manager.is_stale(now) || !view) found.emplace_back("the resource manager does not answer");
    found.insert(found.end(), manager.warnings.begin(), manager.warnings.end());
  }
  if (group && !group->etcd_fault.empty()) found.push_back(group->etcd_fault);
  if (group) found.insert(found.end(), group->problems.begin(), group->problems.end());
  if (!store_fault.empty()) found.emplace_back("the state cannot be saved");
  if (!statistics_fault.empty()) found.push_back(statistics_fault);
  if (!allocation_manager.fault.empty()) found.emplace_back("the allocation manager does not answer");
  if (allocation_manager.refused > 0) found.push_back(allocation_manager.refusal);
  if (!view) return found;
  for (const auto& manager : view->cluster().managers()) {
    if (!manager.rules.scheduling) found.push_back(scheduling_is_off(manager));
  }
  for (const auto& each : check_class_names(*config, view->cluster().queues())) found.push_back(to_string(each));
  return found;
}

SchedulerState Status::state() const {
  const auto& plan = view->plan();
  SchedulerState made{.nodes = plan.troubled_nodes,
                      .reservation_records = *reservation_records,
                      .accounts = {plan.now, plan.now, *usage},
                      .runtime_histories = *runtime_histories,
                      .wait_model = plan.wait_model};
  for (JobIndex index = 0; index < plan.decisions.size(); ++index) {
    if (const auto& record = plan.decisions[index].record) made.jobs.insert({view->job(index).id, record});
  }
  if (!plan.starts.empty() && view->start(plan.starts.front()) != nullptr)
    made.apply(record_actions(view->cluster(), view->config(), plan));
  return made;
}

Seconds Status::age_of(const ManagerStatus& manager, Seconds uptime, SteadyTime now) const {
  return view && manager.read_at ? std::chrono::floor<Seconds>(now - *manager.read_at) : uptime;
}

std::vector<std::string> Status::notices(Instant now, SteadyTime steady_now, Instant started) const {
  std::vector<std::string> said;
  for (std::size_t place = 0; place < managers.size(); ++place) {
    const auto& manager = managers[place];
    if (!manager.is_stale(steady_now)) continue;
    const auto age = counted(age_of(manager, now - started, steady_now).count(), "second");
    const auto part = managers.size() > 1
                          ? fmt::format("the jobs and nodes of RMCFG[{}]", config->managers[place].label())
                          : "the cluster";
    said.push_back(fmt::format(
        "{}, as the resource manager {}",
        view && manager.read_at ? fmt::format("this view of {} is {} old", part, age) : "there is no view of " + part,
        manager.fault.empty() ? "has not yet answered" : fmt::format("fails ({})", manager.fault)));
  }
  for (const auto& manager : view ? std::span{view->cluster().managers()} : std::span<const ManagerInfo>{}) {
    if (!manager.rules.scheduling) said.push_back(scheduling_is_off(manager));
  }
  if (!allocation_manager.fault.empty())
    said.push_back(
        fmt::format("the allocation manager fails ({}); charges are kept until it answers", allocation_manager.fault));
  if (group && !leads(steady_now)) said.push_back(standby_notice(*group, age_of_state(now - started, steady_now)));
  if (!store_fault.empty()) said.push_back("nothing is started while the state cannot be saved: " + store_fault);
  if (config->mode.value == ServerMode::test)
    said.emplace_back("the scheduler is in TEST mode: this is what it would do, and it starts nothing");
  if (controls.is_stopped(now)) {
    const auto [since, until] = controls.stopped;
    said.push_back(
        fmt::format("scheduling was stopped by {} at {}, {}", controls.stopped_by.view(), format_time_near(since, now),
                    until < end_of_time ? "and resumes at " + format_time_near(until, now) : "until schedctl -r"));
  }
  return said;
}

}  // namespace lanai

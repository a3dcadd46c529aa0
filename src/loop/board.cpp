#include "loop/board.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "policy/starts.hpp"

namespace lanai {

Ledger Status::ledger() const {
  const auto& plan = view->plan();
  Ledger made{
      .nodes = plan.troubled_nodes, .bookings = *bookings, .accounts = {plan.now, plan.now, *usage}, .habits = *habits};
  for (JobIndex index = 0; index < plan.decisions.size(); ++index) {
    if (const auto& record = plan.decisions[index].record) made.jobs.emplace(view->job(index).id, record);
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
  if (!bank.fault.empty())
    said.push_back(fmt::format("the allocation manager fails ({}); charges are kept until it answers", bank.fault));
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

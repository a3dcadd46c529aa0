#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "commands/client.hpp"
#include "commands/commands.hpp"
#include "commands/layout.hpp"

namespace lanai::commands {
namespace {

using Jobs = std::vector<JobSummary>;

struct Lists {
  Jobs active;
  Jobs idle;
  Jobs blocked;
};

std::int64_t remaining(const JobSummary& job, std::int64_t now) { return job.start.value_or(now) + job.walltime - now; }

Lists sort_out(Jobs jobs, std::int64_t now) {
  Lists lists;
  for (auto& job : jobs) {
    auto& waiting = job.state == "idle" || job.state == "reserved" ? lists.idle : lists.blocked;
    (is_active(job) ? lists.active : waiting).push_back(std::move(job));
  }
  std::ranges::stable_sort(lists.active, {}, [&](const JobSummary& job) {
    return std::pair{job.state == "suspended", remaining(job, now)};
  });
  std::ranges::stable_sort(lists.blocked, {}, &JobSummary::submitted);
  return lists;
}

std::string_view state_word(const JobSummary& job) {
  if (is_active(job)) return job.maui_state;
  if (has_hold(job, "batch") || job.reason == "InvalidRequest") return "BatchHold";
  if (has_hold(job, "system")) return "SystemHold";
  if (has_hold(job, "user")) return "UserHold";
  return has_hold(job, "defer") ? "Deferred" : std::string_view{job.maui_state};
}

double percent(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? 100.0 * static_cast<double>(part) / static_cast<double>(whole) : 0;
}

double expansion_factor(const JobSummary& job) { return percent(job.eligible + job.walltime, job.walltime) / 100; }
char plural(const Jobs& jobs) { return jobs.size() == 1 ? ' ' : 's'; }

void print_section(std::string_view heading, const Jobs& jobs, std::optional<std::int64_t> running_at) {
  constexpr auto row = "{:<18} {:>8} {:>10} {:>5} {:>11}  {:>19}\n";
  fmt::print("{}\n", heading);
  fmt::print(row, "JOBNAME", "USERNAME", "STATE", "PROC", running_at ? "REMAINING" : "WCLIMIT",
             running_at ? "STARTTIME" : "QUEUETIME");
  fmt::print("\n");
  for (const auto& job : jobs) {
    fmt::print(row, short_id(job), or_none(job.user), state_word(job), job.procs,
               duration(running_at ? remaining(job, *running_at) : job.walltime),
               date(running_at ? job.start.value_or(*running_at) : job.submitted));
  }
  fmt::print("\n");
}

void print_all(const Lists& lists, const QueueReport& totals, std::int64_t now) {
  print_section("ACTIVE JOBS--------------------", lists.active, now);
  fmt::print("{:>6} Active Job{}   {:>5} of {:>4} Processors Active ({:.2f}%)\n", lists.active.size(),
             plural(lists.active), totals.procs_active, totals.procs_up, percent(totals.procs_active, totals.procs_up));
  fmt::print("{:>26} of {:>4} Nodes Active      ({:.2f}%)\n\n", totals.nodes_active, totals.nodes_up,
             percent(totals.nodes_active, totals.nodes_up));
  print_section("IDLE JOBS----------------------", lists.idle, std::nullopt);
  fmt::print("{} Idle Job{}\n\n", lists.idle.size(), plural(lists.idle));
  print_section("BLOCKED JOBS----------------", lists.blocked, std::nullopt);
  fmt::print("Total Jobs: {}   Active Jobs: {}   Idle Jobs: {}   Blocked Jobs: {}\n",
             lists.active.size() + lists.idle.size() + lists.blocked.size(), lists.active.size(), lists.idle.size(),
             lists.blocked.size());
}

void print_active(const Jobs& jobs, const QueueReport& totals, std::int64_t now) {
  fmt::print(
      "           JobName  S Par  Effic  XFactor  Q      User    Group    MHost Procs   Remaining            "
      "StartTime\n\n");
  for (const auto& job : jobs) {
    const auto start = job.start.value_or(now);
    const auto efficiency =
        job.cpu_time ? fmt::format("{:.2f}", percent(*job.cpu_time, job.procs * (now - start))) : "------";
    fmt::print("{:>18}{} {} DEF {:>6} {:>8.1f} {:>2.2} {:>9} {:>8} {:>8} {:>5} {:>11}  {}\n", short_id(job),
               job.backfilled ? '+' : ' ', job.state == "suspended" ? 'S' : 'R', efficiency, expansion_factor(job),
               job.qos, or_none(job.user), or_none(job.group),
               or_none(job.nodes.empty() ? "" : job.nodes.front().first), job.procs, duration(remaining(job, now)),
               date(start));
  }
  fmt::print("\n{:>3} Jobs   {:>5} of {:>5} Processors Active ({:.2f}%)\n", jobs.size(), totals.procs_active,
             totals.procs_up, percent(totals.procs_active, totals.procs_up));
}

void print_idle(const Jobs& jobs, const QueueReport& totals) {
  fmt::print(
      "           JobName    Priority  XFactor  Q      User    Group  Procs     WCLimit     Class      "
      "SystemQueueTime\n\n");
  double backlog = 0;
  for (const auto& job : jobs) {
    fmt::print("{:>18}{} {:>10} {:>8.1f} {:>2.2} {:>9} {:>8} {:>6} {:>11} {:>9}  {}\n", short_id(job),
               job.state == "reserved" ? '*' : ' ', job.priority, expansion_factor(job), job.qos, or_none(job.user),
               or_none(job.group), job.procs, duration(job.walltime), or_none(job.queue), date(job.submitted));
    backlog += static_cast<double>(job.procs) * static_cast<double>(job.walltime) / 3600;
  }
  fmt::print("\nJobs: {}  Total Backlog:  {:.2f} ProcHours  ({:.2f} Hours)\n", jobs.size(), backlog,
             totals.procs_up > 0 ? backlog / static_cast<double>(totals.procs_up) : 0);
}

void print_blocked(const Jobs& jobs) {
  fmt::print("           JobName      User               Reason\n\n");
  for (const auto& job : jobs) {
    const auto state = state_word(job);
    std::string opening = job.holds.empty() ? "" : fmt::format("state '{}': ", state);
    if (job.holds.empty() && state != "Idle") opening = fmt::format("'{}': ", state);
    fmt::print("{:>18} {:>9} {}{}\n", short_id(job), or_none(job.user), opening, job.message);
  }
}

}  // namespace

int showq(Arguments& arguments) {
  bool active = false;
  bool idle = false;
  bool blocked = false;
  std::string user;
  arguments.flag("-r", active, "Only the active jobs, in more detail; + marks backfill");
  arguments.flag("-i", idle, "Only the idle jobs, by priority; * marks a reservation");
  arguments.flag("-b", blocked, "Only the blocked jobs, each with its reason");
  arguments.option("-u", user, "Only this user's jobs");
  arguments.examples("  showq\n  showq -b -u alice");
  const Client client{arguments};

  auto answer = client.ask<QueueReport>(user.empty() ? "/v1/jobs" : "/v1/jobs?user=" + url_escaped(user));
  const auto now = answer.circumstances.now;
  const auto lists = sort_out(std::exchange(answer.report.jobs, {}), now);
  const bool all = !active && !idle && !blocked;
  if (client.wants_json()) {
    if (all || active) std::ranges::copy(lists.active, std::back_inserter(answer.report.jobs));
    if (all || idle) std::ranges::copy(lists.idle, std::back_inserter(answer.report.jobs));
    if (all || blocked) std::ranges::copy(lists.blocked, std::back_inserter(answer.report.jobs));
    fmt::print("{}\n", to_json(answer));
    return 0;
  }
  if (all) print_all(lists, answer.report, now);
  if (active) print_active(lists.active, answer.report, now);
  if (idle) print_idle(lists.idle, answer.report);
  if (blocked) print_blocked(lists.blocked);
  return 0;
}

}  // namespace lanai::commands

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"

namespace lanai::commands {
namespace {

using Jobs = std::vector<JobSummary>;

struct Lists {
  Jobs active;
  Jobs idle;
  Jobs blocked;
};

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

Tone tone_of(const JobSummary& job) {
  if (job.state == "running" || job.state == "starting") return Tone::good;
  if (job.state == "idle" || job.state == "reserved") return Tone::plain;
  return job.reason ? Tone::bad : Tone::wary;
}

// A waiting job's nodes are known only if it has a reservation.
std::string size_of(const JobSummary& job, bool in_nodes) {
  if (!in_nodes) return std::to_string(job.procs);
  return job.nodes.empty() ? "-" : std::to_string(job.nodes.size());
}

char mark_of(const JobSummary& job) {
  if (job.over_soft_limit) return '_';
  if (job.backfilled) return job.preemptible ? '*' : '+';
  return job.preemptible ? '-' : ' ';
}

double expansion_factor(const JobSummary& job) { return ratio(job.eligible + job.walltime, job.walltime); }
char plural(const Jobs& jobs) { return jobs.size() == 1 ? ' ' : 's'; }

void print_section(std::string_view heading, const Jobs& jobs, std::optional<std::int64_t> running_at, bool in_nodes) {
  constexpr auto row = "{:<18} {:>8} {:>10} {:>5} {:>11}  {:>19}\n";
  fmt::print("{}\n", heading);
  fmt::print(row, "JOBNAME", "USERNAME", "STATE", in_nodes ? "NODE" : "PROC", running_at ? "REMAINING" : "WCLIMIT",
             running_at ? "STARTTIME" : "QUEUETIME");
  fmt::print("\n");
  for (const auto& job : jobs) {
    fmt::print(row, short_id(job), as_field(job.user), painted(fmt::format("{:>10}", state_word(job)), tone_of(job)),
               size_of(job, in_nodes), duration(running_at ? remaining(job, *running_at) : job.walltime),
               date(running_at ? job.start.value_or(*running_at) : job.submitted));
  }
  fmt::print("\n");
}

void print_all(const Lists& lists, const QueueReport& totals, std::int64_t now) {
  print_section("ACTIVE JOBS--------------------", lists.active, now, totals.node_centric);
  fmt::print("{:>6} Active Job{}   {:>5} of {:>4} Processors Active ({:.2f}%)\n", lists.active.size(),
             plural(lists.active), totals.procs_active, totals.procs_up, percent(totals.procs_active, totals.procs_up));
  fmt::print("{:>26} of {:>4} Nodes Active      ({:.2f}%)\n\n", totals.nodes_active, totals.nodes_up,
             percent(totals.nodes_active, totals.nodes_up));
  print_section("IDLE JOBS----------------------", lists.idle, std::nullopt, totals.node_centric);
  fmt::print("{} Idle Job{}\n\n", lists.idle.size(), plural(lists.idle));
  print_section("BLOCKED JOBS----------------", lists.blocked, std::nullopt, totals.node_centric);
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
    fmt::print("{:>18}{} {} {:>3} {:>6} {:>8.1f} {:>2} {:>9} {:>8} {:>8} {:>5} {:>11}  {}\n", short_id(job),
               mark_of(job), job.state == "suspended" ? 'S' : 'R',
               abridged(job.partition.empty() ? "DEFAULT" : job.partition, 3), efficiency, expansion_factor(job),
               abridged(job.qos, 2), as_field(job.user), as_field(job.group),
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
    fmt::print("{:>18}{} {:>10} {:>8.1f} {:>2} {:>9} {:>8} {:>6} {:>11} {:>9}  {}\n", short_id(job),
               job.state == "reserved" ? '*' : ' ', job.priority, expansion_factor(job), abridged(job.qos, 2),
               as_field(job.user), as_field(job.group), job.procs, duration(job.walltime), or_none(job.queue),
               date(job.submitted));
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
    fmt::print("{:>18} {:>9} {}{}\n", short_id(job), as_field(job.user), opening, job.message);
  }
}

struct Format {
  std::vector<std::string> fields;
  std::optional<std::string> delimiter;
};

// "id state delimiter='|'"
Format parse_format(std::string_view text) {
  constexpr std::string_view keyword = "delimiter=";
  Format format;
  if (const auto at = text.find(keyword); at != std::string_view::npos) {
    auto value = text.substr(at + keyword.size());
    const bool is_quoted = value.starts_with('\'') || value.starts_with('"');
    const auto [inside, after] = is_quoted ? cut(value.substr(1), value.substr(0, 1)) : cut(value, blanks);
    if (inside.empty() || !trim(after).empty())
      throw Error{"the delimiter comes last, and is not empty: delimiter='|'"};
    format.delimiter = inside;
    text = text.substr(0, at);
  }
  for (const auto field : split(text, " ,")) format.fields.push_back(lower(field));
  if (format.fields.empty()) throw Error{"-o names no field; a job has {}", join_as_list(job_field_names())};
  return format;
}

void print_excerpt(const QueueExcerpt& excerpt, const Format& format, bool with_heading) {
  // A message that comes last keeps its blanks.
  const bool ends_in_prose = format.fields.size() > 1 && format.fields.back() == "message";
  Table table{std::vector<int>(format.fields.size() - (ends_in_prose ? 1 : 0), -1)};
  const auto print = [&](const auto& text_of) {
    std::vector<std::string> cells(format.fields.size());
    std::ranges::transform(format.fields, cells.begin(), text_of);
    if (!format.delimiter) {
      table.row(cells);
      return;
    }
    for (auto& cell : cells) cell = escaping(cell, *format.delimiter);
    fmt::print("{}\n", join(cells, *format.delimiter));
  };
  if (with_heading) print(upper);
  for (const auto& job : excerpt.jobs) {
    print([&](const std::string& field) {
      const auto text = plain_text(value_named(job, field));
      return field == "id" ? std::string{short_id(text)} : text;
    });
  }
  table.print();
}

void print_counts(const QueueCounts& counts, std::int64_t /*now*/) {
  for (const auto& [state, count] : counts.states) fmt::print("{:<10} {:>7}\n", state, count);
  fmt::print("{:<10} {:>7}\n", "total", counts.total);
}

}  // namespace

int showq(Arguments& arguments) {
  bool active = false;
  bool idle = false;
  bool blocked = false;
  bool verbose = false;
  bool sum = false;
  bool bare = false;
  std::string user;
  std::string fields;
  arguments.flag("-r", active, "Only the active jobs, in more detail");
  arguments.flag("-i", idle, "Only the idle jobs, by priority; * marks a reservation");
  arguments.flag("-b", blocked, "Only the blocked jobs, each with its reason");
  arguments.option("-u", user, "Only this user's jobs");
  arguments.flag("-v", verbose, "Also say how many idle processors are reserved");
  arguments.option("-o", fields, "Only these fields of --json, and last perhaps delimiter='|'");
  arguments.flag("--noheader", bare, "With -o, leave out the heading");
  arguments.flag("--sum", sum, "Only count the jobs in each state");
  arguments.about(
      "With -r, + marks backfill, - a job that can be preempted, * both, and _ one that is over a soft limit. "
      "-o and --sum cost the scheduler far less than the whole list.",
      {"showq", "showq -b -u alice", R"(showq -o "id state user start delimiter='|'")", "showq --sum"});
  Client client{arguments};
  const auto wanted = fmt::format("{}{}{}", active ? "active," : "", idle ? "idle," : "", blocked ? "blocked," : "");
  auto target = Target{sum ? "/v1/counts" : "/v1/jobs"}.with("user", user).with("lists", wanted);
  if (sum && !fields.empty()) throw Error{"give -o or --sum, not both"};
  if (sum) return client.show(client.ask<QueueCounts>(target), print_counts);
  if (!fields.empty()) {
    const auto format = parse_format(fields);
    return client.show(client.ask<QueueExcerpt>(target.with("fields", join(format.fields, ","))),
                       [&](const QueueExcerpt& excerpt, auto) { print_excerpt(excerpt, format, !bare); });
  }

  auto answer = client.ask<QueueReport>(target);
  const auto now = answer.circumstances.now;
  const auto lists = sort_out(std::exchange(answer.report.jobs, {}), now);
  if (client.wants_json()) {
    for (const auto* list : {&lists.active, &lists.idle, &lists.blocked})
      std::ranges::copy(*list, std::back_inserter(answer.report.jobs));
    fmt::print("{}\n", to_json(answer));
    return 0;
  }
  if (wanted.empty()) print_all(lists, answer.report, now);
  if (active) print_active(lists.active, answer.report, now);
  if (idle) print_idle(lists.idle, answer.report);
  if (blocked) print_blocked(lists.blocked);
  if (verbose) print_idle_reserved(answer.report.procs_reserved);
  return 0;
}

}  // namespace lanai::commands

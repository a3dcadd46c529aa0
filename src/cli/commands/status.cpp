#include "cli/commands/status.hpp"

#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"

namespace lanai::commands {
namespace {

// The total, and each count that is not 0: "7: 5 running, 2 idle".
std::string format_counts(const Named<std::int64_t>& counts) {
  std::int64_t total = 0;
  std::vector<std::string> words;
  for (const auto& [state, count] : counts) {
    total += count;
    if (count > 0) words.push_back(fmt::format("{} {}", count, state));
  }
  return total > 0 ? fmt::format("{}: {}", total, join(words, ", ")) : "none";
}

std::string health_of(const StatusReport& status) {
  if (!status.manager_answers) return coloured("the resource manager does not answer", Colour::red);
  if (!status.state_is_saved) return coloured("the state cannot be saved", Colour::red);
  if (status.stopped) return coloured("scheduling is stopped", Colour::yellow);
  return status.problems.empty() ? coloured("good", Colour::green)
                                 : coloured(counted(std::ssize(status.problems), "problem"), Colour::red);
}

std::string describe_daemon(const DaemonReport& daemon) {
  auto name = daemon.name + (daemon.is_this_daemon ? " (this daemon)" : "");
  if (daemon.role == "leader") return name;
  if (daemon.lag_commits == 0) return name + ", up to date";
  return fmt::format("{}, {} and {} behind", name, counted(daemon.lag_commits, "commit"),
                     counted(daemon.lag_seconds, "second"));
}

struct StatusLayout {};

void print_text(const Answer<StatusReport>& answer, StatusLayout /*layout*/) {
  print_status(answer.report, answer.answer_context.now);
}

}  // namespace

void print_status(const StatusReport& status, std::int64_t now) {
  const auto line = [](std::string_view label, const std::string& text) { fmt::print("{:<14}{}\n", label, text); };
  line("Scheduler:",
       fmt::format("Lanai {} in {} mode, up for {}", status.version, status.mode, duration(now - status.started)));
  if (!status.daemons.empty() || status.role != "leader") line("Role:", status.role);
  for (const auto& daemon : status.daemons)
    line(daemon.role == "leader" ? "Leader:" : "Standby:", describe_daemon(daemon));
  line("Health:", health_of(status));
  for (const auto& problem : status.problems) line("Problem:", problem);
  for (const auto& rule : status.unapplied_rules) line("Not applied:", rule.line());
  line("Iterations:", fmt::format("{}; the last took {:.1f} ms", status.iterations,
                                  1000 * (status.poll_seconds + status.iteration_seconds)));
  if (status.jobs.empty()) return;
  line("Nodes:", format_counts(status.nodes));
  line("Processors:",
       fmt::format("{} of {} active ({:.1f}%){}", status.procs_active, status.procs_up,
                   percent(status.procs_active, status.procs_up),
                   status.procs_reserved > 0 ? fmt::format(", {} idle but reserved", status.procs_reserved) : ""));
  line("Jobs:", format_counts(status.jobs));
  line("Backlog:", fmt::format("{:.1f} hours of the whole cluster; the oldest eligible job has waited {}",
                               hours(ratio(status.backlog, status.procs_up)), duration(status.longest_wait)));
  line("Reservations:", fmt::format("{} standing or administrative", status.reservations));
  if (const auto& [jobs, by_p50, by_p90] = status.start_ranges; jobs > 0) {
    line("Start ranges:",
         fmt::format("of {} that waited, {:.0f}% started by the probable time and {:.0f}% by the 9-in-10 time",
                     counted(jobs, "job"), percent(by_p50, jobs), percent(by_p90, jobs)));
  }
}

int status(Arguments& arguments) {
  arguments.about(
      "The command exits with status 0 whenever the daemon answers, even if the daemon has never reached the resource "
      "manager. Problems are shown on the Health and Problem lines, and in detail on stderr. The resource manager's "
      "rules that Lanai does not apply are listed too.",
      {"lanai status", "lanai status --json"});
  Client client{arguments};
  emit(client.ask<StatusReport>("/v1/status"), client.format(), StatusLayout{});
  return 0;
}

}  // namespace lanai::commands

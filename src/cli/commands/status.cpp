// lanai status, reload and changes.
#include "cli/commands/status.hpp"

#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"

namespace lanai::commands {
namespace {

// "7: 5 running, 2 idle"
std::string counts_in_words(const Named<std::int64_t>& counts) {
  std::int64_t total = 0;
  std::vector<std::string> words;
  for (const auto& [state, count] : counts) {
    total += count;
    if (count > 0) words.push_back(fmt::format("{} {}", count, state));
  }
  return total > 0 ? fmt::format("{}: {}", total, join(words, ", ")) : "none";
}

std::string health_of(const StatusReport& status) {
  if (!status.manager_answers) return painted("the resource manager does not answer", Tone::bad);
  if (!status.state_is_saved) return painted("the state cannot be saved", Tone::bad);
  if (status.stopped) return painted("scheduling is stopped", Tone::wary);
  return status.problems.empty() ? painted("good", Tone::good)
                                 : painted(counted(std::ssize(status.problems), "problem"), Tone::bad);
}

}  // namespace

void print_status(const StatusReport& status, std::int64_t now) {
  const auto line = [](std::string_view label, const std::string& text) { fmt::print("{:<14}{}\n", label, text); };
  line("Scheduler:",
       fmt::format("Lanai {} in {} mode, up for {}", status.version, status.mode, duration(now - status.started)));
  line("Health:", health_of(status));
  for (const auto& problem : status.problems) line("Problem:", problem);
  for (const auto& rule : status.unapplied_rules) line("Not applied:", rule.line());
  line("Iterations:", fmt::format("{}; the last took {:.1f} ms", status.iterations, 1000 * status.iteration_seconds));
  if (status.jobs.empty()) return;
  line("Nodes:", counts_in_words(status.nodes));
  line("Processors:",
       fmt::format("{} of {} active ({:.1f}%){}", status.procs_active, status.procs_up,
                   percent(status.procs_active, status.procs_up),
                   status.procs_reserved > 0 ? fmt::format(", {} idle but reserved", status.procs_reserved) : ""));
  line("Jobs:", counts_in_words(status.jobs));
  line("Backlog:", fmt::format("{:.1f} hours of the whole cluster; the oldest eligible job has waited {}",
                               hours(ratio(status.backlog, status.procs_up)), duration(status.longest_wait)));
  line("Reservations:", fmt::format("{} standing or administrative", status.reservations));
}

int status(Arguments& arguments) {
  arguments.about(
      "It answers, with status 0, whenever the daemon does, even if that has never reached the resource manager. Any "
      "trouble is on the Health and Problem lines, and in detail on stderr. It also lists the rules of the resource "
      "manager that Lanai does not apply.",
      {"lanai status", "lanai status --json"});
  Client client{arguments};
  return client.show(client.ask<StatusReport>("/v1/status"), print_status);
}

int reload(Arguments& arguments) {
  arguments.about(
      "It prints the file's warnings. If the daemon refuses the file, the old configuration stays, and the command "
      "says why and fails. Either outcome is in 'lanai changes'. It undoes every changeparam.",
      {"lanai reload"});
  Client client{arguments};
  return client.show(client.ask<ControlResult>("/v1/reload", "{}"),
                     [](const ControlResult& done, auto) { fmt::print("{}\n", done.result); });
}

int changes(Arguments& arguments) {
  std::string user;
  std::string count;
  arguments.option("-u", user, "Only this user's; 'import' for what was taken over from Maui");
  arguments.option("-n", count, "How many of the latest; by default 50");
  arguments.about("Every command that changes something is recorded with the change itself, in the state database.",
                  {"lanai changes", "lanai changes -u alice -n 200"});
  Client client{arguments};
  return client.show(client.ask<ChangeListing>(Target{"/v1/changes"}.with("user", user).with("count", count)),
                     [](const ChangeListing& listing, auto) {
                       for (const auto& [at, who, host, what] : listing.changes)
                         fmt::print("{}  {:<10} {}\n", date_with_year(at),
                                    host.empty() ? who : fmt::format("{}@{}", who, host), what);
                     });
}

}  // namespace lanai::commands

#include "cli/commands/diagnose.hpp"

#include <array>
#include <utility>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/commands/status.hpp"
#include "cli/layout.hpp"

namespace lanai::commands {
namespace {

void print_manager(const ManagerReport& manager) {
  fmt::print("RM[{}]  type: '{}'  state: '{}'\n", manager.name, manager.type, manager.answers ? "Active" : "Down");
  if (manager.event_port > 0) fmt::print("  Event Management:  EPORT={}\n", manager.event_port);
  fmt::print("  RM Performance:  Avg Time: {:.2f}s  Max Time:  {:.2f}s  ({} samples)\n",
             ratio(manager.read_seconds, manager.reads), manager.longest_read, manager.reads);
  if (!manager.abilities.empty()) fmt::print("  Abilities:  {}\n", join(manager.abilities, " "));
  fmt::print("\n");
  if (!manager.failures.empty()) fmt::print("RM[{}] Failures: \n", manager.name);
  for (const auto& [at, request, message] : manager.failures)
    fmt::print("  {}  {:<15}  '{}'\n", date(at), request, message);
}

void print_bank(const AmReport& bank) {
  fmt::print("AM[{}]  type: '{}'  state: '{}'\n", bank.name, bank.type, bank.fault.empty() ? "Active" : "Down");
  fmt::print("  Jobs with funds set aside: {}  Charges and releases to send: {}  Of those refused: {}\n", bank.earmarks,
             bank.unsent, bank.refused);
  if (!bank.fault.empty()) fmt::print("  Failure:  '{}'\n", bank.fault);
  if (bank.refused > 0) fmt::print("  Last refusal:  '{}'\n", bank.refusal);
}

int diagnose_manager(const Diagnosis& asked) {
  return asked.client.show(asked.client.ask<SchedulerReport>("/v1/scheduler"), [](const SchedulerReport& report, auto) {
    std::ranges::for_each(report.managers, print_manager);
    std::ranges::for_each(report.banks, print_bank);
  });
}

int diagnose_scheduler(const Diagnosis& asked) {
  return asked.client.show(asked.client.ask<SchedulerReport>("/v1/scheduler"),
                           [](const SchedulerReport& report, std::int64_t now) { print_status(report.status, now); });
}

struct Mode {
  const char* flag;
  const char* help;
  int (*run)(const Diagnosis&);
  bool takes_subject = true;
};

constexpr std::array modes{
    Mode{"-j", "Jobs, or the job NAME", diagnose_jobs},
    Mode{"-q", "Blocked jobs, each with its reason", diagnose_queue, false},
    Mode{"-p", "What each waiting job's priority is made of", diagnose_priorities, false},
    Mode{"-n", "Nodes, or the node NAME", diagnose_nodes},
    Mode{"-m", "Frames of nodes", diagnose_frames, false},
    Mode{"-t", "Partitions, or the partition NAME. With -n or -p, only what is in the partition NAME",
         diagnose_partitions},
    Mode{"-r", "Reservations with their access lists, or the reservation NAME", diagnose_reservations},
    Mode{"-s", "The same, but only the standing ones", diagnose_standing},
    Mode{"-u", "The policies of users, or of the user NAME",
         [](const Diagnosis& asked) { return diagnose_credentials(asked, "user"); }},
    Mode{"-g", "Of groups", [](const Diagnosis& asked) { return diagnose_credentials(asked, "group"); }},
    Mode{"-a", "Of accounts", [](const Diagnosis& asked) { return diagnose_credentials(asked, "account"); }},
    Mode{"-c", "Of classes", [](const Diagnosis& asked) { return diagnose_credentials(asked, "class"); }},
    Mode{"-Q", "Of QOS", [](const Diagnosis& asked) { return diagnose_credentials(asked, "qos"); }},
    Mode{"-f", "Fairshare usage against its targets; NAME is user, group, acct, class or qos", diagnose_shares},
    Mode{"-R", "The resource managers and the allocation manager, and their last failures", diagnose_manager, false},
    Mode{"-S", "The scheduler's health", diagnose_scheduler, false},
};

}  // namespace

int diagnose(Arguments& arguments) {
  std::array<bool, modes.size()> is_set{};
  const auto flag = [&](std::string_view name) -> bool& {
    return is_set.at(static_cast<std::size_t>(std::ranges::find(modes, name, &Mode::flag) - modes.begin()));
  };
  std::string subject;
  std::string second;
  std::string level;
  bool verbose = false;
  for (const auto& mode : modes) arguments.flag(mode.flag, flag(mode.flag), mode.help);
  arguments.option("-l", level,
                   "With -q: SOFT, the default, or HARD to leave out the jobs that only a soft limit holds back");
  arguments.flag("-v", verbose, "With -n, each node's alerts; with -j, why each job waits; with -p, blocked jobs too");
  arguments.option("NAME", subject, "For the flag before it");
  arguments.option("NODE", second, "After -n -t PARTITION");
  arguments.about("Give one mode. A credential's row has what is in force for it, with what it takes from DEFAULT.",
                  {"diagnose -p", "diagnose -f user", "diagnose -n -t big", "mdiag -S"});
  Client client{arguments};
  Diagnosis asked{client, subject, "", verbose, level};
  if (flag("-t") && (flag("-n") || flag("-p"))) {
    if (subject.empty()) throw Error{"-t needs a partition here"};
    flag("-t") = false;
    asked.partition = std::exchange(asked.subject, std::exchange(second, ""));
  }
  if (std::ranges::count(is_set, true) != 1) throw Error{"give one mode, such as -p or -n; see --help"};
  const auto& mode = modes.at(static_cast<std::size_t>(std::ranges::find(is_set, true) - is_set.begin()));
  if (!second.empty() || (!mode.takes_subject && !asked.subject.empty()))
    throw Error{"{} takes no '{}'", mode.flag, second.empty() ? asked.subject : second};
  if (!level.empty() && !flag("-q")) throw Error{"-l goes with -q"};
  return mode.run(asked);
}

}  // namespace lanai::commands

// setres and releaseres.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/times.hpp"

namespace lanai::commands {

int setres(Arguments& arguments) {
  ReservationRequest request;
  std::string start;
  std::string end;
  std::string duration;
  std::string charge_account;
  arguments.option("NODES", request.nodes, "Node expressions, ALL, TASKS==n, or TASKS>=n for all that are free",
                   Arguments::Need::required);
  arguments.option("-s", start, "Its start: 14:30, 14:30_06/20 or +1:00:00; by default now");
  arguments.option("-e", end, "Its end; by default it has none");
  arguments.option("-d", duration, "Or its duration: [[DD:]HH:MM:]SS");
  arguments.option("-n", request.name, "Its name; by default the first whom it admits, or SYSTEM");
  arguments.option("-u", request.users, "The users whose jobs may use it, parted by colons");
  arguments.option("-g", request.groups, "The groups");
  arguments.option("-a", request.accounts, "The accounts");
  arguments.option("-c,-q", request.classes, "The classes");
  arguments.option("-Q", request.qos, "The QOS");
  arguments.option("-j", request.job_attributes, "PREEMPTEE admits the jobs that can be preempted");
  arguments.option("-f", request.features, "Features that its nodes must have");
  arguments.option("-p", request.partition, "The partition that they must be in");
  arguments.option("-r", request.resources, "One task, as 'PROCS=2;MEM=512'; by default a whole node");
  arguments.option("-x", request.flags, "Flags, as for SRCFG");
  arguments.option("-A", charge_account, "Not applied: only jobs are charged");
  arguments.about(
      "Only the jobs that its lists admit may run into it. Jobs that already run are left alone. A node expression "
      "matches whole names.",
      {"setres -n maint -s 08:00_12/28 -d 4:00:00 ALL", "setres -u alice:bob -d 1:00:00 -f gpu TASKS==2"});
  Client client{arguments};
  if (!charge_account.empty()) throw Error{"-A is not applied: only jobs are charged, and not reservations"};
  try {
    std::tie(request.start, request.end) = read_period(start, end, duration);
  } catch (const Error& error) {
    throw Error{"cannot create reservation (invalid timeframe): {}", error.what()};
  }

  const auto answer = client.ask<ReservationReport>("/v1/reservations", to_json(request));
  if (client.wants_json()) {
    fmt::print("{}\n", to_json(answer));
    return 0;
  }
  const auto& made = answer.report.reservations.at(0);
  fmt::print("reservation created\n\n\nreservation '{}' created on {} ({} tasks)\n", made.id,
             counted(std::ssize(made.tasks), "node"), made.procs);
  for (const auto& [node, tasks] : made.tasks) fmt::print("{}:{}\n", node, tasks);
  fmt::print("\n\n");
  return 0;
}

int releaseres(Arguments& arguments) {
  ReleaseRequest request;
  arguments.list("RESERVATION", request.reservations,
                 "Ids as showres gives them. A standing one is released for that period");
  arguments.about(
      "It releases all of them, or none. A name without its number will do, if only one reservation has it.",
      {"releaseres maint.0"});
  Client client{arguments};

  const auto answer = client.ask<ReservationReport>("/v1/reservations/release", to_json(request));
  if (client.wants_json()) {
    fmt::print("{}\n", to_json(answer));
    return 0;
  }
  for (const auto& each : answer.report.reservations) fmt::print("\n\nreleased User reservation '{}'\n\n\n", each.id);
  return 0;
}

}  // namespace lanai::commands

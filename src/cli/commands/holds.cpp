// sethold, releasehold and showhold.
#include <fmt/core.h>

#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/layout.hpp"

namespace lanai::commands {
namespace {

int change_holds(Arguments& arguments, const std::string& action, const std::string& all_means) {
  HoldRequest request{.action = action};
  bool all = false;
  bool user = false;
  bool system = false;
  bool batch = false;
  arguments.flag("-a", all, all_means + " (the default)");
  arguments.flag("-u", user, "The user hold, which a job's owner may change");
  arguments.flag("-s", system, "The system hold");
  arguments.flag("-b", batch, "The batch hold");
  arguments.list("JOB", request.jobs, "Ids, 12[] for a whole array, patterns that match a whole id, or ALL");
  Client client{arguments};
  if (user) request.holds.emplace_back("user");
  if (system) request.holds.emplace_back("system");
  if (batch) request.holds.emplace_back("batch");
  if (all || request.holds.empty()) request.holds = {"all"};

  return client.confirm(client.ask<HoldResult>("/v1/holds", to_json(request)), "job holds adjusted");
}

}  // namespace

int sethold(Arguments& arguments) {
  arguments.about(
      "It adds to the holds that a job has, and does not stop one that has started. An owner may set only the user "
      "hold. These holds are the scheduler's own, so qstat does not show them.",
      {"sethold -u 38", "sethold -b '81[1-6]'"});
  return change_holds(arguments, "set", "The user, system and batch holds");
}

int releasehold(Arguments& arguments) {
  arguments.about(
      "With -a it also ends a deferral, and begins the count of deferrals afresh. It does not lift the holds of qhold "
      "or qsub -h.",
      {"releasehold -a 38", "releasehold -a ALL"});
  return change_holds(arguments, "release", "Every hold, and the deferral");
}

int showhold(Arguments& arguments) {
  arguments.about(
      "It lists the scheduler's own holds and deferrals. For those of PBS too, and the reasons, see showq -b.",
      {"showhold"});
  Client client{arguments};
  return client.show(client.ask<QueueReport>(Target{"/v1/jobs"}.with_flag("held", true)),
                     [](const QueueReport& queue, auto) {
                       fmt::print("{:>16}      HOLDS\n\n", "JOBNAME");
                       for (const auto& job : queue.jobs)
                         fmt::print("{:>16}      {}\n", short_id(job), holds_in_words(job));
                     });
}

}  // namespace lanai::commands

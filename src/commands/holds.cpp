// sethold and releasehold, which differ in one word.
#include <fmt/core.h>

#include "commands/client.hpp"
#include "commands/commands.hpp"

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
  const Client client{arguments};
  if (user) request.holds.emplace_back("user");
  if (system) request.holds.emplace_back("system");
  if (batch) request.holds.emplace_back("batch");
  if (all || request.holds.empty()) request.holds = {"all"};

  const auto answer = client.ask<HoldResult>("/v1/holds", to_json(request));
  fmt::print("{}\n", client.wants_json() ? to_json(answer) : "\njob holds adjusted");
  return 0;
}

}  // namespace

int sethold(Arguments& arguments) {
  arguments.examples("  sethold -u 38\n  sethold -b '81[1-6]'");
  return change_holds(arguments, "set", "The user, system and batch holds");
}

int releasehold(Arguments& arguments) {
  arguments.examples("  releasehold -a 38\n  releasehold -a ALL");
  return change_holds(arguments, "release", "Every hold, and the deferral");
}

}  // namespace lanai::commands

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "commands/client.hpp"
#include "commands/commands.hpp"

namespace lanai::commands {

int setspri(Arguments& arguments) {
  PriorityRequest request;
  std::string priority;
  arguments.flag("-r", request.relative, "Add it to the job's priority, which may also be lowered");
  arguments.option("PRIORITY", priority, "From 1 to 1000 puts the job above all that have none; 0 removes it",
                   Arguments::Need::required);
  arguments.list("JOB", request.jobs, "Ids, 12[] for a whole array, or patterns that match a whole id");
  arguments.examples("  setspri 10 38\n  setspri -r -500 39");
  const Client client{arguments};
  const auto number = parse_integer(priority);
  if (!number) throw Error{"'{}' is not a whole number", priority};
  request.priority = *number;

  const auto answer = client.ask<HoldResult>("/v1/priorities", to_json(request));
  fmt::print("{}\n", client.wants_json() ? to_json(answer) : "\njob system priority adjusted");
  return 0;
}

}  // namespace lanai::commands

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"

namespace lanai::commands {

int setspri(Arguments& arguments) {
  PriorityRequest request;
  std::string priority;
  arguments.flag("-r", request.relative, "Add it to the job's priority, which may also be lowered");
  arguments.option("PRIORITY", priority, "From 1 to 1000 puts the job above all that have none; 0 removes it",
                   Arguments::Need::required);
  arguments.list("JOB", request.jobs, "Ids, 12[] for a whole array, or patterns that match a whole id");
  arguments.about("The priority stays with the job until it ends, across restarts of the scheduler.",
                  {"setspri 10 38", "setspri -r -500 39"});
  Client client{arguments};
  const auto number = parse_integer(priority);
  if (!number) throw Error{"'{}' is not a whole number", priority};
  request.priority = *number;

  return client.confirm(client.ask<HoldResult>("/v1/priorities", to_json(request)), "job system priority adjusted");
}

}  // namespace lanai::commands

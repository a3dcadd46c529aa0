#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/client.hpp"
#include "cli/commands.hpp"

namespace lanai::commands {

int setspri(Arguments& arguments) {
  PriorityRequest request;
  std::string priority;
  arguments.flag("-r", request.relative, "Add PRIORITY, which may be negative, to the job's computed priority");
  arguments.option("PRIORITY", priority,
                   "The system priority. From 1 to 1000 puts the job above all jobs without one; 0 removes it",
                   Arguments::Need::required);
  arguments.list("JOB", request.jobs, "Job ids, 12[] for a whole array, or patterns that match a whole id");
  arguments.about("The priority stays with the job until the job ends, even if the scheduler restarts.",
                  {"setspri 10 38", "setspri -r -500 39"});
  Client client{arguments};
  const auto number = parse_integer(priority);
  if (!number) throw Error{"'{}' is not a whole number", priority};
  request.priority = *number;
  emit(client.ask<HoldResult>("/v1/priorities", to_json(request)), client.format(),
       Message{"\njob system priority adjusted\n"});
  return 0;
}

}  // namespace lanai::commands

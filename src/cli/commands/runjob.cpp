#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/commands/job_commands.hpp"

namespace lanai::commands {

int runjob(Arguments& arguments) {
  StartRequest request;
  arguments.option("JOB", request.job, "The job's id, with or without its server", Arguments::Need::required);
  arguments.flag("-f", request.ignore_policies, "Ignore limits, a deferral and other policies");
  arguments.flag("-x", request.ignore_reservations, "Ignore reservations, as well as all that -f ignores");
  arguments.option("-n", request.nodes, "Choose among the nodes that these expressions match");
  arguments.option("-p", request.partition, "Start the job in this partition");
  arguments.flag("-c", request.only_clear, "Do not start the job; only clear its deferral and failed starts");
  arguments.about(
      "The job starts ahead of the queue, even while scheduling is stopped. runjob never starts a held job, and never "
      "gives a node more work than it has resources for.",
      {"runjob 38", "runjob -f -n 'node0[1-4]' 38"});
  Client client{arguments};
  emit_job_outcomes(client.ask<JobCommandReport>("/v1/starts", to_json(request)), client.format(),
                    request.only_clear ? "clear" : "start");
  return 0;
}

}  // namespace lanai::commands

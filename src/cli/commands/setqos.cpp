#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "protocol/control_report.hpp"

namespace lanai::commands {

int setqos(Arguments& arguments) {
  QosRequest request;
  arguments.option("QOS", request.qos, "One that maui.cfg names, or DEFAULT", Arguments::Need::required);
  arguments.list("JOB", request.jobs, "Ids, 12[] for a whole array, or patterns that match a whole id");
  arguments.about(
      "An owner may choose among the QOS that are open to a job, while it waits. ADMIN1 and ADMIN2 may give any job "
      "any QOS.",
      {"setqos low 38"});
  Client client{arguments};
  return client.confirm(client.ask<HoldResult>("/v1/qos", to_json(request)), "job QOS adjusted");
}

}  // namespace lanai::commands

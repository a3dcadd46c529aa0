#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "protocol/control_report.hpp"

namespace lanai::commands {

int setqos(Arguments& arguments) {
  QosRequest request;
  arguments.option("QOS", request.qos, "A QOS that maui.cfg names, or DEFAULT", Arguments::Need::required);
  arguments.list("JOB", request.jobs, "Job ids, 12[] for a whole array, or patterns that match a whole id");
  arguments.about(
      "While a job waits, its owner may give it any QOS that the job is allowed to use. ADMIN1 and ADMIN2 may give any "
      "job any QOS.",
      {"setqos low 38"});
  Client client{arguments};
  emit(client.ask<HoldResult>("/v1/qos", to_json(request)), client.format(), Message{"\njob QOS adjusted\n"});
  return 0;
}

}  // namespace lanai::commands

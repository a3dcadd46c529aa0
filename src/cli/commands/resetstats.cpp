#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/commands/scheduler_requests.hpp"

namespace lanai::commands {

int resetstats(Arguments& arguments) {
  arguments.about(
      "resetstats clears the statistics that showstats prints. Fairshare usage and the daily statistics files are not "
      "changed.",
      {"resetstats"});
  Client client{arguments};
  control_scheduler(client, {"reset-statistics"});
  return 0;
}

}  // namespace lanai::commands

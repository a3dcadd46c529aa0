#include "cli/client.hpp"
#include "cli/commands.hpp"
#include "cli/commands/scheduler_requests.hpp"

namespace lanai::commands {

int showconfig(Arguments& arguments) {
  std::string name;
  bool verbose = false;
  arguments.option("PARAMETER", name, "List only the parameters whose names contain this text");
  arguments.flag("-v", verbose, "Say where each parameter was set");
  arguments.about(
      "showconfig lists the parameters that are applied, defaults included, in the syntax of maui.cfg. For the lines "
      "of maui.cfg that are not applied, see lanai check-config.",
      {"showconfig", "showconfig -v DEFER"});
  Client client{arguments};
  list_parameters(client, "/v1/settings", name, verbose);
  return 0;
}

}  // namespace lanai::commands
